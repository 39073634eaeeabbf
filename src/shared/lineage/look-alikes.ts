/** Statements that work out a distinct count, a window or a rollup without naming one. */
import { tableKey } from "./catalog.ts";
import type { TracedStatement } from "./facts.ts";
import { isAggregate } from "./functions.ts";
import type { ColumnSource } from "./scope.ts";
import { isGrouped, stepInto } from "./structure.ts";
import type { Flaw, Trace } from "./trace.ts";
import { conjunctsOf, type Expression, partsOf, type Query, type Select } from "./tree.ts";

/** `count(*) from (select distinct region, customer_id ...) group by region` */
export function countsDistinct(select: Select, statement: TracedStatement): boolean {
  const { scope, catalog } = statement;
  const relations = scope.relationsOf(select);
  const inner = relations[0]?.query;
  if (relations.length !== 1 || inner?.kind !== "select") return false;
  const values = scope.outputsOf(inner).map(({ value }) => value);
  const onlyGroups = inner.groupBy.length > 0 && !values.flatMap(partsOf).some((part) => isAggregate(part, catalog));
  if (inner.distinct !== true && !onlyGroups) return false;
  const keys = new Set(scope.groupKeysOf(select).map((key) => stepInto(key, scope)?.value));
  return !keys.has(undefined) && values.filter((value) => !keys.has(value)).length === 1;
}

/** A subquery that compares a column with itself in the outer row is a window: a running total, or a partition's. */
export function correlationFlaw(inner: Query, outer: Select, statement: TracedStatement): Flaw | undefined {
  const { scope } = statement;
  const sourceOf = (side: Expression): ColumnSource | undefined =>
    side.kind === "column" ? scope.sourcesOf(side)[0] : undefined;
  const tableOf = ({ relation: { query, item } }: ColumnSource): unknown =>
    query ?? (item.kind === "table" ? tableKey(item.name) : item);

  const comparisons = conjunctsOf(inner.kind === "select" ? inner.where : undefined).flatMap((condition) => {
    if (condition.kind !== "operation" || condition.args.length !== 2) return [];
    const sides = condition.args.map(sourceOf);
    const own = sides.find((side) => side?.relation.select === inner);
    const other = sides.find((side) => side?.relation.select === outer);
    if (!own || !other) return [];
    const isSelf = tableOf(own) === tableOf(other) && own.index === other.index;
    return { operator: condition.operator, isSelf };
  });
  if (comparisons.some(({ operator, isSelf }) => isSelf && /^[<>]=?$/.test(operator))) return "running_total";
  const isPartition = comparisons.length > 0 && comparisons.every(({ isSelf }) => isSelf);
  return isPartition && !outer.distinct && !isGrouped(outer, statement) ? "repeated" : undefined;
}

/** The branch of a union that adds up what another branch has in parts. */
export function totalAmong(branches: Trace[]): Trace | undefined {
  const mostKeys = new Map<string, number>();
  const sums = branches.flatMap((trace) =>
    trace.kind === "partial" && trace.covers && (trace.agg === "sum" || trace.agg === "count")
      ? { trace, ...trace.covers }
      : [],
  );
  for (const { records, keys } of sums) mostKeys.set(records, Math.max(keys, mostKeys.get(records) ?? 0));
  return sums.find(({ records, keys }) => keys < (mostKeys.get(records) ?? 0))?.trace;
}
