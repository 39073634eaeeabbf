import type { TracedStatement } from "../lineage/facts.ts";
import { type Probe, type Question, type TaggedStatement, tagColumns } from "../model/join-plan.ts";
import type { Aggregate } from "../model/view.ts";
import type { Dialect } from "../sources/dialect.ts";
import { type InnerAggregate, type Route, Unprobeable } from "./route.ts";
import { FIRST_TABLE, RouteFinder } from "./route-finder.ts";
import { type Naming, Tagger, valueColumn } from "./tagger.ts";
import { termsOf } from "./terms.ts";

export const UNMOVED_BY_REPEATS: Aggregate[] = ["min", "max", "count_distinct"];
/** Of all the probes of a dataset, which are stored with it. */
const MAX_CHARACTERS = 500_000;

type Unowned = Omit<Question, "measure">;

function readsAlike(a: Route, b: Route): boolean {
  return a.width === b.width && a.tables.join() === b.tables.join();
}

/** Writes the questions of one statement's measures, which share probes wherever they read the same tables. */
export class QuestionWriter {
  readonly statements: TaggedStatement[] = [];
  private readonly finder: RouteFinder;
  private characters = 0;

  constructor(
    private readonly statement: TracedStatement,
    private readonly dialect: Dialect,
  ) {
    this.finder = new RouteFinder(statement);
  }

  *questionsFor(agg: Aggregate, column: string | undefined): Generator<Unowned> {
    const index = this.statement.columns.findIndex(({ name }) => name === column);
    if (column !== undefined && index < 0) throw new Unprobeable(`the result has no column ${column}`);
    const { value, aggregates } = this.finder.routesOf(this.statement.tree, [index < 0 ? FIRST_TABLE : index]);
    if (value.joins.length > 0 && !UNMOVED_BY_REPEATS.includes(agg)) yield this.aboutResult(value, agg, index);
    // Even a maximum is wrong if it is the greatest of some inflated sums.
    for (const aggregate of aggregates) yield* this.aboutAggregate(aggregate);

    if (index < 0 || (value.joins.length === 0 && aggregates.length === 0)) return;
    for (const term of termsOf(this.statement, this.finder.inspector, this.dialect, index, agg === "sum")) {
      const part = new RouteFinder(this.statement, term).routesOf(this.statement.tree, [index]);
      if (agg === "sum" && part.value.joins.length > 0 && !readsAlike(part.value, value)) {
        yield this.aboutResult(part.value, agg, index);
      }
      for (const aggregate of part.aggregates) {
        const isAsked = aggregates.some(
          ({ call, input }) => call === aggregate.call && readsAlike(input, aggregate.input),
        );
        if (!isAsked) yield* this.aboutAggregate(aggregate);
      }
    }
  }

  private aboutResult(route: Route, agg: Aggregate, index: number): Unowned {
    const write = (tagger: Tagger): string => `select * from ${tagger.result(route)}`;
    const all = this.probe(route, write, true);
    const where = `${valueColumn(index)} ${route.picks && agg === "sum" ? "<> 0" : "is not null"}`;
    const probes = index < 0 ? [all] : [all, { ...this.probe(route, write), where }];
    return { tables: route.tables, joins: route.joins, blindTo: route.blindTo, probes };
  }

  private *aboutAggregate({ select, call, input, onward, endsAt }: InnerAggregate): Generator<Unowned> {
    const standsAlone = this.finder.inspector.outerColumnsOf(select).length === 0;
    const isWholeResult =
      select === this.statement.tree && !select.having && !select.qualify && !select.limited && !select.distinct;
    const probes = standsAlone ? [this.probe(input, (tagger) => tagger.input(input, select), true)] : [];
    const last = onward && !isWholeResult ? onward : input;
    const groups = (tagger: Tagger): string =>
      endsAt ? `(${tagger.input(last, endsAt)}) as islet_rows` : tagger.result(last);
    const { rowIds } = this.dialect;
    let reach: Probe | undefined;
    if (last === onward && rowIds) {
      const names = tagColumns(onward.width);
      const tags = rowIds.spread(
        names.map((tag) => `islet_rows.${tag}`),
        "islet_tags",
        names,
      );
      probes.push(this.probe(onward, (tagger) => `select islet_tags.* from ${groups(tagger)}, ${tags}`));
    } else if (standsAlone) {
      probes.push(this.probe(input, (tagger) => tagger.input(input, select, tagger.readBy(call, input.picks))));
      if (last === onward) reach = this.probe(onward, (tagger) => `select * from ${groups(tagger)}`, false, ["weight"]);
    } else if (input.joins.length > 0) {
      throw new Unprobeable(`${call.name}() reads a join inside a subquery that runs once for each row`);
    } else if (!rowIds && this.finder.inspector.isMatchedByEquality(select)) {
      // One of the rows stands for each run's, in the questions about what reads this value.
      return;
    } else {
      throw new Unprobeable(`${call.name}() runs once for each row, and two runs may read some of the same rows`);
    }
    const joins = input.joins.length > 0 ? input.joins : ["a LATERAL subquery"];
    yield { tables: input.tables, joins, blindTo: last.blindTo, probes, reach };
  }

  private probe(
    { width }: Route,
    write: (tagger: Tagger) => string,
    tagsAll = false,
    namings: Naming[] = this.dialect.rowIds ? ["place", "number"] : ["number"],
  ): Probe {
    const places = namings.map((naming) => {
      const tagger = new Tagger(this.statement, this.dialect, naming, tagsAll);
      return this.placeOf({ sql: write(tagger), tags: width, stored: [...tagger.stored] });
    });
    return { statements: [...new Set(places)] };
  }

  private placeOf(statement: TaggedStatement): number {
    const known = this.statements.findIndex(({ sql }) => sql === statement.sql);
    if (known >= 0) return known;
    this.characters += statement.sql.length;
    if (this.characters > MAX_CHARACTERS) throw new Unprobeable("its probes would be too long");
    return this.statements.push(statement) - 1;
  }
}
