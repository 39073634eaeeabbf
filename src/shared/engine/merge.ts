import type { Result, Value } from "../model/query.ts";
import type { QueryPlan } from "./plan.ts";

/**
 * Queries that differ only in their measures, as a page's KPIs and total rows do, are run as one. Returns for each
 * plan the one that stands in for it.
 */
export function mergePlans(plans: QueryPlan[]): QueryPlan[] {
  const merged = new Map<string, QueryPlan>();
  return plans.map((plan) => {
    const { dataset, ownFilters, by, sort, limit, other, within } = plan;
    const levels = by.map(({ dimension, grain }) => [dimension.key, grain]);
    const order = sort && [sort.descending, "measure" in sort ? sort.measure.key : sort.level];
    const key = JSON.stringify([dataset.key, ownFilters, levels, order, limit, other, within]);
    const shared = merged.get(key) ?? { ...plan, measures: [] };
    shared.measures = [...new Set([...shared.measures, ...plan.measures])];
    merged.set(key, shared);
    return shared;
  });
}

/** The part of a merged query's result that one of its queries asked for. */
export function partOf(
  { rows, other, unavailable, periods, ...rest }: Result,
  { by, measures, sort }: QueryPlan,
): Result {
  const keys = measures.map(({ key }) => key);
  const columns = [...by.map(({ dimension }) => dimension.key), ...keys];
  const pick = (row: Record<string, Value>, names: string[]): Record<string, Value> =>
    Object.fromEntries(names.map((name) => [name, row[name]]));
  const spoiled = rest.unranked && sort && "measure" in sort ? sort.measure.key : undefined;
  const withheld = unavailable?.filter(({ measure }) => keys.includes(measure) || measure === spoiled) ?? [];
  const read = periods?.filter(({ measure }) => keys.includes(measure)) ?? [];
  return {
    rows: rows.map((row) => pick(row, columns)),
    ...rest,
    ...(other && { other: pick(other, keys) }),
    ...(withheld.length > 0 && { unavailable: withheld }),
    ...(read.length > 0 && { periods: read }),
  };
}
