/**
 * A statement as Islet needs it, whatever its dialect. It is plain JSON. Names are as the source compares them:
 * see `Manners.fold`. Functions and types have PostgreSQL's names, where it has the same ones.
 */

/** `sql.slice(start, end)` is the author's text. It neither starts nor ends in a comment. */
export interface Span {
  start: number;
  end: number;
}

export type Query = Select | SetOperation | Values;

interface QueryParts {
  /** All of it, WITH and LIMIT included: text that can stand between parentheses. */
  span: Span;
  /** Without its WITH, ORDER BY and LIMIT. */
  body: Span;
  with?: With;
  /** It has LIMIT, OFFSET, FETCH or TOP. */
  limited: boolean;
}

export interface With {
  /** From the word WITH to the end of the last CTE. */
  span: Span;
  recursive: boolean;
  ctes: Cte[];
}

export interface Cte {
  /** `name (columns) as (query)` */
  span: Span;
  name: string;
  columns: string[];
  /** Those that SEARCH and CYCLE add after the query's own. */
  extraColumns: string[];
  query: Query;
}

export interface Select extends QueryParts {
  kind: "select";
  /** True for DISTINCT, and the expressions for DISTINCT ON. */
  distinct: boolean | Expression[];
  /** `top 5 with ties` */
  top?: Span;
  targets: Target[];
  /** The items between commas. */
  from: FromItem[];
  /** All of them, without the word FROM. */
  fromSpan?: Span;
  where?: Expression;
  /** As written: `Scope.groupKeysOf` resolves ordinals and aliases. */
  groupBy: (Expression | GroupingSet)[];
  /** GROUP BY ALL. Making a `Scope` writes its keys into `groupBy`. */
  groupsByAll?: boolean;
  having?: Expression;
  qualify?: Expression;
  /** It says what a PIVOT does, and has no text of its own. A cell's filter has the span of its listed value. */
  pivot?: boolean;
}

/** A chain of one operator has all its branches side by side. */
export interface SetOperation extends QueryParts {
  kind: "set";
  operator: "union" | "intersect" | "except";
  all: boolean;
  branches: Query[];
}

export interface Values extends QueryParts {
  kind: "values";
  rows: Expression[][];
}

export type Target = Star | { kind: "value"; name: string; value: Expression };

export interface Star {
  kind: "star";
  qualifier: string[];
  except?: string[];
  replace?: { name: string; value: Expression }[];
  rename?: { name: string; to: string }[];
}

/** `GROUP BY ()` is `sets` with no members. A member is one expression, or several in parentheses. */
export interface GroupingSet {
  kind: "grouping_set";
  form: "cube" | "rollup" | "sets";
  members: Expression[][];
}

export type FromItem = RowSource | Join;
export type RowSource = Table | Derived | TableFunction;

interface FromParts {
  /** With its alias, and with LATERAL, ONLY or TABLESAMPLE. */
  span: Span;
  alias?: string;
  columnAliases: string[];
}

/** A table, a view or a CTE. */
export interface Table extends FromParts {
  kind: "table";
  /** `["schema", "table"]` or `["table"]` */
  name: string[];
  /** The name as the author spelled it, in a dialect whose folded names may not find the table. */
  nameSpan?: Span;
}

export interface Derived extends FromParts {
  kind: "derived";
  lateral: boolean;
  query: Query;
}

/** It may read the items before it, with or without LATERAL. */
export interface TableFunction extends FromParts {
  kind: "function";
  name: string;
  calls: Expression[];
  ordinality: boolean;
}

export interface Join extends FromParts {
  kind: "join";
  /** A cross join is `inner` with no condition. */
  type: "inner" | "left" | "right" | "full";
  left: FromItem;
  right: FromItem;
  on?: Expression;
  /** As written: `Scope.usingOf` has a natural join's too. */
  using: string[];
  usingAlias?: string;
  natural: boolean;
}

export type Expression = ColumnReference | Constant | Call | Operation | Cast | Case | Subquery;

export type Unplaced<T = Expression> = T extends Expression ? Omit<T, "span"> : never;

export interface ColumnReference {
  kind: "column";
  span: Span;
  qualifier: string[];
  name: string;
}

export interface Constant {
  kind: "constant";
  span: Span;
  value: string | number | boolean | null;
}

/** Also `coalesce`, `nullif`, `greatest`, `least` and `grouping`. The name has no schema. */
export interface Call {
  kind: "call";
  span: Span;
  name: string;
  /** None for `count(*)`. Those of WITHIN GROUP come last. */
  args: Expression[];
  distinct?: boolean;
  filter?: Expression;
  over?: { partitionBy: Expression[]; orderBy: Expression[] };
  /** Its syntax is an aggregate's, whatever its name. */
  aggregateSyntax?: boolean;
}

/** An operator such as `=` or `/`, or `and`, `or`, `not`, `is not distinct from`, `row`, or a name for other syntax. */
export interface Operation {
  kind: "operation";
  span: Span;
  operator: string;
  args: Expression[];
}

export interface Cast {
  kind: "cast";
  span: Span;
  value: Expression;
  /** As the catalog spells it: `int4`, `numeric`. "" is a use of an alias, and `value` is its definition. */
  type: string;
  modifiers: number[];
}

export interface Case {
  kind: "case";
  span: Span;
  /** What decides: the subject of `case x when`, if there is one, and each WHEN. */
  conditions: Expression[];
  /** Each THEN, and the ELSE if there is one. */
  results: Expression[];
}

export interface Subquery {
  kind: "subquery";
  span: Span;
  /** `test` is EXISTS, IN, ANY or ALL. */
  form: "scalar" | "array" | "test";
  args: Expression[];
  query: Query;
}

export type Parsed = { tree: Query } | { untraced: string };

/** Its message says why a statement can't be followed, and completes "because ...". */
export class Untraceable extends Error {}

export function textOf(sql: string, { start, end }: Span): string {
  return sql.slice(start, end);
}

/** The expressions directly inside one. A subquery's own are not among them. */
export function childrenOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case "column":
    case "constant":
      return [];
    case "call": {
      const { args, filter, over } = expression;
      return [...args, ...(filter ? [filter] : []), ...(over ? [...over.partitionBy, ...over.orderBy] : [])];
    }
    case "cast":
      return [expression.value];
    case "case":
      return [...expression.conditions, ...expression.results];
    default:
      return expression.args;
  }
}

/** An expression and all those inside it, short of subqueries' own. */
export function partsOf(expression: Expression): Expression[] {
  const parts = [expression];
  for (const part of parts) for (const child of childrenOf(part)) parts.push(child);
  return parts;
}

/** The conditions that AND joins. */
export function conjunctsOf(condition: Expression | undefined): Expression[] {
  if (!condition) return [];
  const isAnd = condition.kind === "operation" && condition.operator === "and";
  return isAnd ? condition.args.flatMap(conjunctsOf) : [condition];
}

/** A FROM item and all those that it joins, each join after its two sides. */
export function itemsOf(item: FromItem): FromItem[] {
  return item.kind === "join" ? [...itemsOf(item.left), ...itemsOf(item.right), item] : [item];
}

/** All the items of a query's own FROM, if it has one. */
export function fromItemsOf(query: Query): FromItem[] {
  return query.kind === "select" ? query.from.flatMap(itemsOf) : [];
}

/** The conditions that AND joins in WHERE and in each ON. */
export function conditionsOf(select: Select): Expression[] {
  const joins = fromItemsOf(select).filter((item) => item.kind === "join");
  return [select.where, ...joins.map(({ on }) => on)].flatMap(conjunctsOf);
}

/** The keys of GROUP BY, grouping sets' too. */
export function writtenKeys(select: Select): Expression[] {
  return select.groupBy.flatMap((item) => (item.kind === "grouping_set" ? item.members.flat() : item));
}

export function valuesOf(target: Target): Expression[] {
  return target.kind === "value" ? [target.value] : (target.replace ?? []).map(({ value }) => value);
}

/** The expressions that stand directly in a query's clauses. */
export function expressionsOf(query: Query): Expression[] {
  if (query.kind !== "select") return query.kind === "values" ? query.rows.flat() : [];
  const inFrom = (item: FromItem): Expression[] =>
    item.kind === "function" ? item.calls : item.kind === "join" && item.on ? [item.on] : [];
  return [
    ...(Array.isArray(query.distinct) ? query.distinct : []),
    ...query.targets.flatMap(valuesOf),
    ...fromItemsOf(query).flatMap(inFrom),
    ...writtenKeys(query),
    ...[query.where, query.having, query.qualify].flatMap((condition) => condition ?? []),
  ];
}

/** A query and every query inside it, wherever it stands. */
export function queriesOf(root: Query): Query[] {
  const queries = [root];
  for (const query of queries) {
    for (const cte of query.with?.ctes ?? []) queries.push(cte.query);
    if (query.kind === "set") for (const branch of query.branches) queries.push(branch);
    for (const part of [...fromItemsOf(query), ...expressionsOf(query).flatMap(partsOf)]) {
      if (part.kind === "derived" || part.kind === "subquery") queries.push(part.query);
    }
  }
  return queries;
}
