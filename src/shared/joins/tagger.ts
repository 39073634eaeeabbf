import type { TracedStatement } from "../lineage/facts.ts";
import type { Relation } from "../lineage/scope.ts";
import { isGrouped } from "../lineage/structure.ts";
import {
  type Call,
  type Cte,
  type Expression,
  partsOf,
  type Query,
  type Select,
  type SetOperation,
  type Span,
  textOf,
} from "../lineage/tree.ts";
import { tagColumn, tagColumns } from "../model/join-plan.ts";
import type { Dialect } from "../sources/dialect.ts";
import { CteCopies } from "./cte-copies.ts";
import { functionRows } from "./function-rows.ts";
import { hasGroupingSets, isBare } from "./inspect.ts";
import { RESTART_MARK, type Route } from "./route.ts";
import { namingValues, ownConditions } from "./row-columns.ts";
import { pivotFilter, selectList, valueText, type Widened } from "./select-list.ts";
import { keepsGroup, keptCopies, type Sides } from "./set-rows.ts";
import { type Edit, spliced } from "./splice.ts";

/** Rewrites a query's tags, so that the branches of a union keep theirs apart and have as many. */
type Shape = (tags: string[]) => string[];

/** What a tag is. `place` keeps a table's indexes and keys in play, but a view has no places. `number` works on any rows. */
export type Naming = "place" | "number";

interface TaggedFrom {
  /** With the word FROM, if there is one. */
  from: string;
  tags: string[];
  /** The places of the tags that are worked out once for each group. */
  perGroup: Set<number>;
  widened: Widened;
}

const AS_THEY_ARE: Shape = (tags) => tags;
const JSON_ELEMENTS = /^jsonb?_array_elements/;

export function valueColumn(index: number): string {
  return `islet_value_${index}`;
}

/** Takes a route's ignored conditions out of one clause. */
function ignored({ ignores = [] }: Route, clause: Span | undefined): Edit[] {
  const inside = ignores.filter(({ span }) => clause && clause.start <= span.start && span.end <= clause.end);
  return inside.map(({ span }) => ({ span, text: "1 = 1" }));
}

/**
 * Writes one statement: the author's, with tag columns after each query's own along a route. A tag is text that names
 * a source row. All else stays the author's text, so the rows are the ones that the dataset gets.
 */
export class Tagger {
  /** The tables whose rows were named by their place on disk. */
  readonly stored = new Set<string>();
  readonly ctes: CteCopies;
  /** For each step of a recursive CTE, the tagged copy that it reads in place of itself. */
  private readonly recurring = new Map<Query, { name: string; tags: string[]; branch: number }>();
  private names = 0;

  /** `tagsAll` leaves a route's conditions out, so that the terms which read one table share a statement. */
  constructor(
    readonly statement: TracedStatement,
    readonly dialect: Dialect,
    private readonly naming: Naming,
    private readonly tagsAll: boolean,
  ) {
    this.ctes = new CteCopies(statement, () => this.newName());
  }

  /** A query as a FROM item, whose columns are `valueColumn`s and then `tagColumn`s. */
  result(route: Route): string {
    return this.named(this.query(route), route.query, route.width);
  }

  /** The tags of the rows that a select's FROM and WHERE give, and the keys of its GROUP BY or `window` as `keyNames`. */
  input(route: Route, select: Select, condition?: string, keyNames: string[] = [], window?: Call): string {
    const { from, tags, widened } = this.from(route, select);
    const conditions = [select.where && this.text(select.where), condition].filter(Boolean);
    const where = conditions.length > 0 ? ` where (${conditions.join(") and (")})` : "";
    const keys = this.keysOf(select, widened, window);
    const columns = [
      ...tags.map((tag, slot) => `${tag} as ${tagColumn(slot)}`),
      ...keyNames.map((name, at) => `${keys[at]} as ${name}`),
    ];
    return this.ctes.inPlaceOf(select, `select ${columns.join(", ")}${from}${where}`);
  }

  /**
   * The groups that pass a select's HAVING, with their `keys` and the tag that `namesGroups` gives them.
   * Under grouping sets, each key has a flag that is 1 where it is rolled up.
   */
  groups(select: Select, window?: Call): { keys: string[]; flags: string[]; sql: string } {
    const widened: Widened = new Map();
    const keys = this.keysOf(select, widened, window).map((_, at) => `islet_key_${at}`);
    const flags = hasGroupingSets(select) ? keys.map((key) => `${key}_rolled`) : [];
    const added = this.aliased([...this.groupKeys(select, widened, window), this.groupName(select, widened, window)]);
    const list = [...selectList(this.statement, select, widened, this.dialect), ...added];
    const head = `select ${list.join(", ")}${select.fromSpan ? ` from ${textOf(this.statement.sql, select.fromSpan)}` : ""}`;
    const everyGroup = select.qualify ? [{ span: select.qualify.span, text: "1 = 1" }] : [];
    const rows = spliced(this.statement.sql, select.body, [this.headed(select, head, widened), ...everyGroup]);
    const named = this.dialect.renamed(rows, "islet_rows", [...this.valuesOf(select), ...keys, ...flags, tagColumn(0)]);
    return { keys, flags, sql: this.ctes.inPlaceOf(select, `select * from ${named}`) };
  }

  /** Holds for the rows that make a difference to an aggregate. */
  readBy(select: Select, { name, args, filter }: Call, picks: boolean): string | undefined {
    const value = args.at(-1);
    const counts = value && `(${this.text(value)}) ${picks && name === "sum" ? "<> 0" : "is not null"}`;
    const passes = filter && (select.pivot ? pivotFilter(this.statement.sql, filter, this.dialect) : this.text(filter));
    return [counts, passes && `(${passes})`].filter(Boolean).join(" and ") || undefined;
  }

  private text({ span }: { span: Span }): string {
    return textOf(this.statement.sql, span);
  }

  /** The keys of GROUP BY, or of a window's PARTITION BY, that aren't constants. */
  private keysOf(select: Select, widened: Widened, window?: Call): string[] {
    const varies = (key: Expression): boolean =>
      partsOf(key).some(({ kind }) => kind === "column" || kind === "subquery");
    const keys = (window?.over?.partitionBy ?? this.statement.scope.groupKeysOf(select)).filter(varies);
    return [...new Set(keys.map((key) => valueText(this.statement, key, widened, this.dialect)))];
  }

  /** The same in a grouped select list, where BigQuery doesn't know an expression again that was grouped by its alias. */
  private groupKeys(select: Select, widened: Widened, window?: Call): string[] {
    const keys = this.keysOf(select, widened, window);
    const values = this.dialect.name === "bigquery" && !window ? keys.map((key) => `any_value(${key})`) : keys;
    return hasGroupingSets(select) ? [...values, ...keys.map((key) => `grouping(${key})`)] : values;
  }

  private groupName(select: Select, widened: Widened, window?: Call): string {
    const keys = this.groupKeys(select, widened, window);
    return this.dialect.asText(keys.length > 0 ? `dense_rank() over (order by ${keys.join(", ")})` : "1");
  }

  private valuesOf(query: Query): string[] {
    return this.statement.scope.namesOf(query).map((_, index) => valueColumn(index));
  }

  private named(sql: string, query: Query, width: number): string {
    return this.dialect.renamed(sql, "islet_rows", [...this.valuesOf(query), ...tagColumns(width)]);
  }

  /** A select list over a query's `named` rows: its own columns, and then `tags`. */
  private over(query: Query, tags: string[]): string {
    const names = this.statement.scope.namesOf(query);
    const values = names.map((name, index) => `${valueColumn(index)} as ${this.dialect.quote(name)}`);
    return `select ${[...values, ...this.aliased(tags)].join(", ")}`;
  }

  /** The least tag stands for rows that DISTINCT merges, so that equal data gets an equal verdict. */
  private merged(rows: string, query: Query, width: number, shape: Shape, sides?: Sides): string {
    const tags = shape(tagColumns(width).map((tag) => `min(${tag})`));
    const from = this.named(rows, query, sides ? width + 1 : width);
    return `${this.over(query, tags)} from ${from} group by ${this.valuesOf(query).join(", ")}${sides ? keepsGroup(sides) : ""}`;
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

    const below = route.reads.length + route.lookups.length > 0 ? route.width : 0;
    const rows =
      query.kind === "select"
        ? this.select({ ...route, numbered: false }, query, AS_THEY_ARE)
        : textOf(this.statement.sql, query.span);
    const tags = tagColumns(below);
    const values = [...this.valuesOf(query), ...tags];
    const list = this.over(query, shape(route.numbered ? this.withRowNumber(tags, values) : []));
    return `${list} from ${this.named(rows, query, below)}`;
  }

  /** Makes a branch's tags as many as the set's, and keeps them apart from those of other branches. */
  private padding({ branches, width }: Route, index: number): Shape {
    const isShared = branches.filter((branch) => branch.width > 0).length > 1 && !branches[index].recursion?.carries;
    const own = (tag: string): string => (isShared ? this.dialect.concat([`'${index}:'`, tag]) : tag);
    return (tags) =>
      Array.from({ length: width }, (_, slot) => (tags[slot] ? own(tags[slot]) : this.dialect.asText("null")));
  }

  private set(route: Route, set: SetOperation, shape: Shape): string {
    const { branches, width } = route;
    const textsBy = (reshape: (tags: string[], index: number) => string[]): string[] =>
      branches.map((branch, at) => `(${this.query(branch, (tags) => reshape(this.padding(route, at)(tags), at))})`);
    if (set.operator === "union" && set.all) {
      return this.whole(
        set,
        textsBy(shape).map((text, index) => ({ span: set.branches[index].span, text })),
      );
    }
    const rows = textsBy((tags, index) => [...tags, String(index)]).join(" union all ");
    const sides = { operator: set.operator, all: set.all, count: branches.length, side: tagColumn(width) };
    const tags = tagColumns(width);
    const text = set.all
      ? `${this.over(set, shape(tags))} from ${keptCopies(this.named(rows, set, width + 1), this.valuesOf(set), tags, sides)}`
      : this.merged(rows, set, width, shape, sides);
    return this.whole(set, [{ span: set.body, text }]);
  }

  private select(route: Route, select: Select, shape: Shape): string {
    const tagged = this.from(route, select);
    const { from, widened } = tagged;
    const tags = this.tagsOut(route, select, tagged);
    const list = selectList(this.statement, select, widened, this.dialect);
    const headWith = (words: string, added: string[]): Edit =>
      this.headed(select, `select ${words} ${[...list, ...this.aliased(added)].join(", ")}${from}`, widened);
    if (select.distinct !== true) {
      const distinct = select.distinct
        ? `distinct on (${select.distinct.map((key) => this.text(key)).join(", ")})`
        : "";
      return this.whole(select, [
        headWith(`${distinct} ${select.top ? textOf(this.statement.sql, select.top) : ""}`, shape(tags)),
      ]);
    }
    const { sql } = this.statement;
    const all = spliced(sql, select.body, [headWith("", select.limited ? [...tags, "0"] : tags)]);
    if (!select.limited) return `${this.ctes.inner(select.with)} ${this.merged(all, select, tags.length, shape)}`;
    // The limit picks among rows that have no tags yet, so the tagged rows are matched with those that it leaves.
    const picked = spliced(sql, select.span, select.with ? [{ span: select.with.span, text: "" }] : []);
    const marked = `${this.over(select, [...tags.map(() => "null"), "1"])} from ${this.named(picked, select, 0)}`;
    const sides: Sides = { operator: "intersect", all: false, count: 2, side: tagColumn(tags.length) };
    return `${this.ctes.inner(select.with)} ${this.merged(`(${all}) union all (${marked})`, select, tags.length, shape, sides)}`;
  }

  /** Replaces a select's text up to the end of its FROM. */
  private headed(select: Select, head: string, widened: Widened): Edit {
    const { body, fromSpan, where, pivot } = select;
    const keys = pivot ? this.keysOf(select, widened) : [];
    if (pivot) return { span: body, text: keys.length > 0 ? `${head} group by ${keys.join(", ")}` : head };
    if (fromSpan) return { span: { start: body.start, end: fromSpan.end }, text: head };
    return { span: body, text: where ? `${head} where ${this.text(where)}` : head };
  }

  /** The tags of a select's result, given those of its FROM. */
  private tagsOut(route: Route, select: Select, { tags, perGroup, widened }: TaggedFrom): string[] {
    if (route.namesGroups) return [this.groupName(select, widened, route.window)];
    const { concat, lists } = this.dialect;
    const call = route.gathers?.call ?? route.standsFor;
    const condition = call && this.readBy(select, call, route.picks);
    const ifRead = (tag: string): string => (condition ? `case when ${condition} then ${tag} end` : tag);
    if (route.gathers) {
      const parts = tags.flatMap((tag) => ["'|'", `coalesce(${tag}, '')`]).slice(1);
      return [lists.gather(ifRead(tags.length > 1 ? concat(parts) : tags[0]))];
    }
    const grouped = isGrouped(select, this.statement);
    const own = tags.map((tag, slot) => (grouped && !perGroup.has(slot) ? `min(${ifRead(tag)})` : tag));
    return route.numbered ? this.withRowNumber(own, []) : own;
  }

  /** A scalar subquery for each tag. Few warehouses let a derived table read an outer row, so none is used if none is needed. */
  private lookedUp(route: Route): string[] {
    const { query: select } = route;
    if (select.kind !== "select" || route.numbered || !isBare(select)) {
      const rows = this.result(route);
      return tagColumns(route.width).map((tag) => `(select ${tag} from ${rows})`);
    }
    const tagged = this.from(route, select);
    const inWhere = ignored(route, select.where?.span);
    return this.tagsOut(route, select, tagged).map((tag) => {
      const head = this.headed(select, `select ${tag}${tagged.from}`, tagged.widened);
      return `(${spliced(this.statement.sql, select.body, [head, ...inWhere])})`;
    });
  }

  private joined(tag: string, parts: string[]): string {
    return this.dialect.concat([tag, ...parts.flatMap((part) => ["'.'", part])]);
  }

  private withRowNumber(tags: string[], values: string[]): string[] {
    const number = this.dialect.rowName(values);
    return tags.length > 0 ? tags.map((tag) => this.joined(tag, [number])) : [number];
  }

  private from(route: Route, select: Select): TaggedFrom {
    const { quote, renamed, rowIds } = this.dialect;
    const edits = ignored(route, select.fromSpan);
    const tagsOf = new Map<Relation, string[]>();
    const widened: Widened = new Map();
    for (const [relation, inner] of route.tagged) {
      const { item, cte } = relation;
      if (item.kind === "table" && !cte && rowIds && this.naming === "place") {
        this.stored.add(item.name.map(quote).join("."));
        tagsOf.set(relation, [rowIds.place((item.alias ? [relation.name] : item.name).map(quote).join("."))]);
        continue;
      }
      if (item.kind === "function" && !rowIds) {
        const { text, tag } = functionRows(this.statement, relation, this.dialect, this.newName());
        edits.push({ span: item.span, text });
        tagsOf.set(relation, [tag]);
        continue;
      }
      const tags = Array.from({ length: inner?.width ?? 1 }, () => this.newName());
      const columns = relation.columns.map((name, index) =>
        relation.columns.indexOf(name) < index ? this.newName() : name,
      );
      const alias = quote(relation.name || this.newName());
      // APPLY stands outside the item, where LATERAL is a part of it.
      const lateral = item.kind === "derived" && /^lateral\b/i.test(this.text(item)) ? "lateral " : "";
      const text = inner
        ? lateral + renamed(this.taggedQuery(relation, inner), alias, [...columns.map(quote), ...tags])
        : `${this.numberedRows(relation, tags[0])} as ${alias}`;
      edits.push({ span: item.span, text: ` ${text} ` });
      tagsOf.set(relation, tags);
      widened.set(relation, columns);
    }
    const tags = route.reads.flatMap(({ relation, splitBy, restarts }) => {
      const parts = splitBy.flatMap((splitter) => tagsOf.get(splitter) ?? []).map((part) => `coalesce(${part}, '')`);
      const mark = route.gathers && restarts ? [RESTART_MARK] : [];
      return (tagsOf.get(relation) ?? []).map((tag) => this.dialect.concat([...mark, this.joined(tag, parts)]));
    });
    const perGroup = new Set<number>();
    for (const lookup of route.lookups) {
      for (const tag of this.lookedUp(lookup.route)) {
        if (lookup.perGroup) perGroup.add(tags.length);
        tags.push(tag);
      }
    }
    const recurring = route.recursion && this.recurring.get(select);
    if (route.recursion && recurring) {
      const { item, name } = route.recursion.relation;
      const names = item.columnAliases.length > 0 ? ` (${item.columnAliases.map(quote).join(", ")})` : "";
      edits.push({ span: item.span, text: `${recurring.name} as ${quote(name)}${names}` });
      const step = route.recursion.splits ? [`'+${recurring.branch}'`] : [];
      if (route.recursion.carries) tags.push(...recurring.tags.map((tag) => this.dialect.concat([tag, ...step])));
    }
    const condition = this.tagsAll ? "" : route.conditions.join(" and ");
    return {
      from: select.fromSpan ? ` from ${spliced(this.statement.sql, select.fromSpan, edits)}` : "",
      tags: condition ? tags.map((tag) => `case when ${condition} then ${tag} end`) : tags,
      perGroup,
      widened,
    };
  }

  private numberedRows(relation: Relation, tag: string): string {
    const { item, name, columns } = relation;
    const { quote, rowIds } = this.dialect;
    const text = textOf(this.statement.sql, item.span);
    const number = `${this.withRowNumber([], rowIds ? [] : namingValues(this.statement, relation, this.dialect))[0]} as ${tag}`;
    if (!rowIds) {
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
    if (!route.branches.some(({ recursion }) => recursion)) {
      return this.ctes.add(cte, route, () => this.query(route));
    }
    const set = route.query as SetOperation;
    const rows = this.ctes.add(cte, route, (name) => this.recursion(route, set, cte, name));
    return set.all ? rows : this.merged(rows, set, route.width, AS_THEY_ARE);
  }

  /** A recursive CTE's columns are named and typed by its first branch, and its steps must read it directly. */
  private recursion(route: Route, set: SetOperation, cte: Cte, name: string): string {
    const tags = Array.from({ length: route.width }, () => this.newName());
    const [first, ...rest] = route.branches.map((branch, index) => {
      this.recurring.set(branch.query, { name, tags, branch: index });
      return this.query(branch, (own) => this.padding(route, index)(own).map(this.dialect.asText));
    });
    const own = this.statement.scope.namesOf(set).map((column, at) => this.dialect.quote(cte.columns[at] ?? column));
    const start = `select * from ${this.dialect.renamed(first, "islet_rows", [...own, ...tags])}`;
    return [start, ...rest.map((text) => `(${text})`)].join(set.all ? " union all " : " union ");
  }

  private whole(query: Query, edits: Edit[]): string {
    const clause = query.with ? [{ span: query.with.span, text: this.ctes.inner(query.with) }] : [];
    return spliced(this.statement.sql, query.span, [...clause, ...edits]);
  }

  private newName(): string {
    return `islet_${++this.names}`;
  }
}
