import type { TracedStatement } from "../lineage/facts.ts";
import type { Relation } from "../lineage/scope.ts";
import { isGrouped } from "../lineage/structure.ts";
import { type Call, type Cte, type Query, type Select, type SetOperation, textOf, type With } from "../lineage/tree.ts";
import { tagColumn, tagColumns } from "../model/join-plan.ts";
import type { Dialect } from "../sources/dialect.ts";
import { type Route, Unprobeable } from "./route.ts";
import { columnsThatMatter, ownConditions } from "./row-columns.ts";
import { selectList } from "./select-list.ts";
import { type Edit, spliced } from "./splice.ts";

/** Rewrites a query's tags, so that the branches of a union keep theirs apart and have as many. */
type Shape = (tags: string[]) => string[];

/**
 * What a tag is. `place` keeps a table's indexes and keys in play, but a view has no places. `number` works on any
 * rows. `weight` names nothing: it is how many source rows a row stands for.
 */
export type Naming = "place" | "number" | "weight";

const AS_THEY_ARE: Shape = (tags) => tags;
const JSON_ELEMENTS = /^jsonb?_array_elements/;

export function valueColumn(index: number): string {
  return `islet_value_${index}`;
}

function positions(count: number): string {
  return Array.from({ length: count }, (_, index) => index + 1).join(", ");
}

/**
 * Writes one statement: the author's, with tag columns after each query's own along a route. A tag is text that names
 * a source row. All else stays the author's text, so the rows are the ones that the dataset gets.
 */
export class Tagger {
  /** The tables whose rows were named by their place on disk. */
  readonly stored = new Set<string>();
  /** Other readers of a CTE must not see tags, so a tagged copy stands before it. */
  private readonly copies = new Map<Cte, Map<Route, { name: string; text: string }>>();
  private names = 0;

  /** `tagsAll` leaves a route's conditions out, so that the terms which read one table share a statement. */
  constructor(
    private readonly statement: TracedStatement,
    private readonly dialect: Dialect,
    private readonly naming: Naming,
    private readonly tagsAll: boolean,
  ) {}

  /** A query as a FROM item, whose columns are `valueColumn`s and then `tagColumn`s. */
  result(route: Route): string {
    return this.named(this.query(route), route.query, route.width);
  }

  /** The tags of the rows that a select's FROM and WHERE give, wherever in the statement it stands. */
  input(route: Route, select: Select, condition?: string): string {
    const { from, tags } = this.from(route, select);
    const conditions = [select.where && textOf(this.statement.sql, select.where.span), condition].filter(Boolean);
    const where = conditions.length > 0 ? ` where (${conditions.join(") and (")})` : "";
    const rows = `select ${tags.map((tag, slot) => `${tag} as ${tagColumn(slot)}`).join(", ")}${from}${where}`;
    const withs = this.statement.scope.withsOf(select).filter(({ ctes }) => ctes.length > 0);
    return withs.reduceRight((sql, clause) => `${this.with(clause)} select * from (${sql}) as islet_rows`, rows);
  }

  /** Holds for the rows that make a difference to an aggregate. */
  readBy({ name, args, filter }: Call, picks: boolean): string | undefined {
    const textIn = ({ span }: Call["args"][number]): string => `(${textOf(this.statement.sql, span)})`;
    const value = args.at(-1);
    const counts = value && `${textIn(value)} ${picks && name === "sum" ? "<> 0" : "is not null"}`;
    return [counts, filter && textIn(filter)].filter(Boolean).join(" and ") || undefined;
  }

  private valuesOf(query: Query): string[] {
    return this.statement.scope.namesOf(query).map((_, index) => valueColumn(index));
  }

  private named(sql: string, query: Query, width: number): string {
    return this.dialect.renamed(sql, "islet_rows", [...this.valuesOf(query), ...tagColumns(width)]);
  }

  /** Selects a query's own columns from its tagged `rows`, and then `tags`. */
  private over(rows: string, query: Query, width: number, tags: string[]): string {
    const names = this.statement.scope.namesOf(query);
    const values = names.map((name, index) => `${valueColumn(index)} as ${this.dialect.quote(name)}`);
    return `select ${[...values, ...this.aliased(tags)].join(", ")} from ${this.named(rows, query, width)}`;
  }

  /** The least tag stands for rows that DISTINCT merges, so that equal data gets an equal verdict. */
  private merged(rows: string, query: Query, width: number, shape: Shape): string {
    const tags = shape(tagColumns(width).map((tag) => `min(${tag})`));
    return `${this.over(rows, query, width, tags)} group by ${this.valuesOf(query).join(", ")}`;
  }

  /** SQL Server wants a name for each column of a CTE. */
  private aliased(tags: string[]): string[] {
    return tags.map((tag) => `${tag} as ${this.newName()}`);
  }

  private query(route: Route, shape: Shape = AS_THEY_ARE): string {
    const { query } = route;
    if (query.kind === "set") return this.set(route, query, shape);
    // Rows are numbered a level up where that takes their values, or comes after a set-returning function.
    const numbersAbove = route.splits || (route.numbered && !this.dialect.rowIds);
    if (query.kind === "select" && !numbersAbove) return this.select(route, query, shape);

    const below = route.reads.length > 0 ? route.width : 0;
    const rows =
      query.kind === "select"
        ? this.select({ ...route, numbered: false }, query, AS_THEY_ARE)
        : textOf(this.statement.sql, query.span);
    const tags = tagColumns(below);
    const values = [...this.valuesOf(query), ...tags];
    return this.over(rows, query, below, shape(route.numbered ? this.withRowNumber(tags, values) : []));
  }

  private set({ branches, width }: Route, set: SetOperation, shape: Shape): string {
    const isUnionAll = set.operator === "union" && set.all;
    const isShared = branches.filter((branch) => branch.width > 0).length > 1;
    const none = this.naming === "weight" ? "cast(null as integer)" : this.dialect.asText("null");
    const texts = branches.map((branch, index) => {
      const own = (tag: string): string => (isShared ? this.dialect.concat([`'${index}:'`, tag]) : tag);
      const padded: Shape = (tags) => Array.from({ length: width }, (_, slot) => (tags[slot] ? own(tags[slot]) : none));
      return `(${this.query(branch, isUnionAll ? (tags) => shape(padded(tags)) : padded)})`;
    });
    if (isUnionAll) {
      return this.whole(
        set,
        texts.map((text, index) => ({ span: set.branches[index].span, text })),
      );
    }
    const rows = texts.join(" union all ");
    const result = set.all
      ? this.over(rows, set, width, shape(tagColumns(width)))
      : this.merged(rows, set, width, shape);
    return `${this.with(set.with)} ${result}`;
  }

  private select(route: Route, select: Select, shape: Shape): string {
    const { sql } = this.statement;
    const { from, tags: ofRows, widened } = this.from(route, select);
    const ofGroups = isGrouped(select, this.statement) ? ofRows.map((tag) => this.ofGroup(tag, route)) : ofRows;
    const tags = route.numbered ? this.withRowNumber(ofGroups, []) : ofGroups;
    const merges = select.distinct === true && !select.limited;
    const columns = [
      ...selectList(this.statement, select, widened, this.dialect),
      ...this.aliased(merges ? tags : shape(tags)),
    ];
    const distinct = select.distinct && !merges ? this.distinctOn(select, tags) : "";
    const head = `select ${distinct} ${select.top ? textOf(sql, select.top) : ""} ${columns.join(", ")}${from}`;
    const edit: Edit = select.fromSpan
      ? { span: { start: select.body.start, end: select.fromSpan.end }, text: head }
      : { span: select.body, text: select.where ? `${head} where ${textOf(sql, select.where.span)}` : head };
    const rows = this.whole(select, [edit]);
    return merges ? this.merged(rows, select, tags.length, shape) : rows;
  }

  private distinctOn(select: Select, tags: string[]): string {
    const { sql, scope } = this.statement;
    if (select.distinct === true && tags.length === 0) return "distinct";
    const keys = Array.isArray(select.distinct)
      ? select.distinct.map(({ span }) => textOf(sql, span)).join(", ")
      : positions(scope.outputsOf(select).length);
    const clause = this.dialect.rowIds?.distinctOn(keys);
    if (!clause) throw new Unprobeable("the value passes a DISTINCT with a limit");
    return clause;
  }

  private ofGroup(tag: string, { gathers, picks }: Route): string {
    if (!gathers) return `min(${tag})`;
    const condition = this.readBy(gathers, picks);
    const weight = `sum(${condition ? `case when ${condition} then ${tag} end` : tag})`;
    return this.dialect.rowIds?.gather(tag, condition) ?? weight;
  }

  private joined(tag: string, parts: string[]): string {
    return this.naming === "weight" ? tag : this.dialect.concat([tag, ...parts.flatMap((part) => ["'.'", part])]);
  }

  private withRowNumber(tags: string[], values: string[]): string[] {
    const number = this.naming === "weight" ? "1" : this.dialect.rowName(values);
    return tags.length > 0 ? tags.map((tag) => this.joined(tag, [number])) : [number];
  }

  private from(route: Route, select: Select): { from: string; tags: string[]; widened: Map<Relation, string[]> } {
    const { quote, renamed, rowIds } = this.dialect;
    const edits: Edit[] = [];
    const tagsOf = new Map<Relation, string[]>();
    const widened = new Map<Relation, string[]>();
    for (const [relation, inner] of route.tagged) {
      const { item, cte } = relation;
      if (item.kind === "table" && !cte && rowIds && this.naming === "place") {
        this.stored.add(item.name.map(quote).join("."));
        tagsOf.set(relation, [rowIds.place((item.alias ? [relation.name] : item.name).map(quote).join("."))]);
        continue;
      }
      const tags = Array.from({ length: inner?.width ?? 1 }, () => this.newName());
      const columns = relation.columns.map((name, index) =>
        relation.columns.indexOf(name) < index ? this.newName() : name,
      );
      const alias = quote(relation.name || this.newName());
      // APPLY stands outside the item, where LATERAL is a part of it.
      const lateral =
        item.kind === "derived" && /^lateral\b/i.test(textOf(this.statement.sql, item.span)) ? "lateral " : "";
      const text = inner
        ? lateral + renamed(this.taggedQuery(relation, inner), alias, [...columns.map(quote), ...tags])
        : `${this.numberedRows(relation, tags[0])} as ${alias}`;
      edits.push({ span: item.span, text: ` ${text} ` });
      tagsOf.set(relation, tags);
      widened.set(relation, columns);
    }
    const tags = route.reads.flatMap(({ relation, splitBy }) => {
      const parts = splitBy.flatMap((splitter) => tagsOf.get(splitter) ?? []).map((part) => `coalesce(${part}, '')`);
      return (tagsOf.get(relation) ?? []).map((tag) => this.joined(tag, parts));
    });
    if (route.subquery) {
      const rows = this.result(route.subquery);
      tags.push(...tagColumns(route.width).map((tag) => `(select ${tag} from ${rows})`));
    }
    const condition = this.tagsAll ? "" : route.conditions.join(" and ");
    return {
      from: select.fromSpan ? ` from ${spliced(this.statement.sql, select.fromSpan, edits)}` : "",
      tags: condition ? tags.map((tag) => `case when ${condition} then ${tag} end`) : tags,
      widened,
    };
  }

  private numberedRows(relation: Relation, tag: string): string {
    const { item, name, columns } = relation;
    const { quote, rowIds } = this.dialect;
    const text = textOf(this.statement.sql, item.span);
    const number = `${this.withRowNumber([], rowIds ? [] : columnsThatMatter(this.statement, relation).map(quote))[0]} as ${tag}`;
    if (!rowIds) {
      if (item.kind === "function") throw new Unprobeable(`the value comes from the rows of ${item.name}()`);
      const conditions = ownConditions(this.statement, relation);
      return `(select *, ${number} from ${text}${conditions.length > 0 ? ` where ${conditions.join(" and ")}` : ""})`;
    }
    if (item.kind !== "function") {
      // Read twice, the rows might come in another order and get other numbers.
      return `(${rowIds.once(tag, `select *, ${number} from ${text}`)} select * from ${tag})`;
    }
    // These call their column `value`, and yet their alias alone means that column too.
    const hidesValue = JSON_ELEMENTS.test(item.name) && (item.columnAliases.length === 0 || !columns.includes(name));
    const alias = quote(name);
    return `lateral (select *, ${hidesValue && name !== "value" ? `${alias} as ${alias}, ` : ""}${number} from ${text})`;
  }

  private taggedQuery({ cte }: Relation, route: Route): string {
    if (!cte) return this.query(route);
    let copy = this.copies.get(cte)?.get(route);
    if (!copy) {
      const name = this.newName();
      copy = { name, text: `${name} as (${this.query(route)})` };
      this.copies.set(cte, (this.copies.get(cte) ?? new Map()).set(route, copy));
    }
    return `select * from ${copy.name}`;
  }

  /** Comes after the text that reads its CTEs has been written, which is when their copies are known. */
  private with(clause: With | undefined): string {
    if (!clause) return "";
    const texts = clause.ctes.flatMap((cte) => {
      const copies = Array.from(this.copies.get(cte)?.values() ?? [], ({ text }) => text);
      this.copies.delete(cte);
      return [...copies, textOf(this.statement.sql, cte.span)];
    });
    return this.statement.sql.slice(clause.span.start, clause.ctes[0].span.start) + texts.join(", ");
  }

  private whole(query: Query, edits: Edit[]): string {
    const clause = query.with ? [{ span: query.with.span, text: this.with(query.with) }] : [];
    return spliced(this.statement.sql, query.span, [...clause, ...edits]);
  }

  private newName(): string {
    return `islet_${++this.names}`;
  }
}
