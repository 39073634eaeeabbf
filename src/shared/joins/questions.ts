import type { TracedStatement } from "../lineage/facts.ts";
import type { Subquery } from "../lineage/tree.ts";
import type { Probe, Question, TaggedStatement } from "../model/join-plan.ts";
import type { Aggregate } from "../model/view.ts";
import type { Dialect } from "../sources/dialect.ts";
import { reachingRows } from "./reach.ts";
import { type InnerAggregate, type Route, Unprobeable } from "./route.ts";
import { CORRELATED, FIRST_TABLE, RouteFinder } from "./route-finder.ts";
import { type Naming, Tagger, valueColumn } from "./tagger.ts";
import { termsOf } from "./terms.ts";

export const UNMOVED_BY_REPEATS: Aggregate[] = ["min", "max", "count_distinct"];
/** Of all the probes of a dataset, which are stored with it. */
const MAX_CHARACTERS = 500_000;

type Unowned = Omit<Question, "measure">;

function readsAlike(a: Route, b: Route): boolean {
  return a.width === b.width && a.tables.join() === b.tables.join();
}

/** It reads no outer row. */
function standsAlone({ select, stages }: InnerAggregate): boolean {
  return stages[0]?.select === select;
}

/** Writes the questions of one statement's measures, which share probes wherever they read the same tables. */
export class QuestionWriter {
  readonly statements: TaggedStatement[] = [];
  private characters = 0;

  constructor(
    private readonly statement: TracedStatement,
    private readonly dialect: Dialect,
  ) {}

  *questionsFor(agg: Aggregate, column: string | undefined, lookups: Subquery[]): Generator<Unowned> {
    const joined = new Set(lookups);
    const finder = new RouteFinder(this.statement, joined);
    const index = this.statement.columns.findIndex(({ name }) => name === column);
    if (column !== undefined && index < 0) throw new Unprobeable(`the result has no column ${column}`);
    const { value, aggregates } = finder.routesOf(this.statement.tree, [index < 0 ? FIRST_TABLE : index]);
    // Where runs overlap, the count of all their rows gives the factor, and that of one row for each run only a sign of it.
    const perRow = aggregates.filter((aggregate) => !standsAlone(aggregate));
    for (const aggregate of perRow) yield this.aboutAggregate(aggregate, agg);
    if (value.joins.length > 0 && !UNMOVED_BY_REPEATS.includes(agg)) yield this.aboutResult(value, agg, index);
    // Even a maximum is wrong if it is the greatest of some inflated sums.
    for (const aggregate of aggregates.filter(standsAlone)) yield this.aboutAggregate(aggregate, agg);

    if (index < 0 || (value.joins.length === 0 && aggregates.length === 0)) return;
    for (const term of termsOf(this.statement, finder.inspector, this.dialect, index, agg === "sum")) {
      const part = new RouteFinder(this.statement, joined, term).routesOf(this.statement.tree, [index]);
      if (agg === "sum" && part.value.joins.length > 0 && !readsAlike(part.value, value)) {
        yield this.aboutResult(part.value, agg, index);
      }
      for (const aggregate of part.aggregates) {
        const isAsked = aggregates.some(
          ({ call, input }) => call === aggregate.call && readsAlike(input, aggregate.input),
        );
        if (!isAsked) yield this.aboutAggregate(aggregate, agg);
      }
    }
  }

  private aboutResult(route: Route, agg: Aggregate, index: number): Unowned {
    const write = (tagger: Tagger): string => `select * from ${tagger.result(route)}`;
    const all = this.probe(route, write, true);
    const where = `${valueColumn(index)} ${route.picks && agg === "sum" ? "<> 0" : "is not null"}`;
    const probes = index < 0 ? [all] : [all, { ...this.probe(route, write), where }];
    return { tables: route.tables, joins: route.joins, unsure: route.unsure, probes };
  }

  private aboutAggregate(aggregate: InnerAggregate, agg: Aggregate): Unowned {
    const { select, input } = aggregate;
    const probes = standsAlone(aggregate) ? [this.probe(input, (tagger) => tagger.input(input, select), true)] : [];
    const adds = !UNMOVED_BY_REPEATS.includes(agg);
    probes.push(this.probe(input, (tagger) => reachingRows(tagger, aggregate, adds)));
    return {
      tables: input.tables,
      joins: input.joins.length > 0 ? input.joins : [CORRELATED],
      unsure: input.unsure,
      probes,
    };
  }

  private probe({ width }: Route, write: (tagger: Tagger) => string, tagsAll = false): Probe {
    const namings: Naming[] = this.dialect.rowIds ? ["place", "number"] : ["number"];
    const places = namings.map((naming) => {
      const tagger = new Tagger(this.statement, this.dialect, naming, tagsAll);
      return this.placeOf({ sql: tagger.ctes.around(write(tagger)), tags: width, stored: [...tagger.stored] });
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
