import type { Result, Value } from "../model/query.ts";
import type { Figures } from "./aggregates/figures.ts";
import type { Axis } from "./groups/axis.ts";
import type { Group } from "./groups/ranking.ts";

interface Findings {
  axes: Axis[];
  groups: Group[];
  totalGroups: number;
  /** By the groups' order, with Other after them. */
  measures: { key: string; figures: Figures; periods: { dimension: string; period: Value }[] }[];
  unranked?: { measure: string; reason: string };
  other: boolean;
  ignoredFilters: string[];
}

/** Rows are built last, and only for the groups that are shown. */
export async function resultOf({
  axes,
  groups,
  totalGroups,
  measures,
  other,
  unranked,
  ignoredFilters,
}: Findings): Promise<Result> {
  const unavailable = new Map<string, string>(unranked && [[unranked.measure, unranked.reason]]);
  function withFigures(row: Record<string, Value>, slot: number): Record<string, Value> {
    for (const { key, figures } of measures) {
      const value = figures.value(slot);
      const lost = typeof value === "number" && !Number.isFinite(value);
      const reason = lost ? "The figure is too large for a double." : figures.reason?.(slot);
      if (reason) unavailable.set(key, reason);
      row[key] = lost ? null : value;
    }
    return row;
  }

  const slots = Array.from({ length: groups.length + Number(other) }, (_, slot) => slot);
  for (const { figures } of measures) await figures.show?.(slots);
  const members = await Promise.all(
    axes.map((axis, level) => axis.values(groups.map((group) => group.members[level]))),
  );
  const rows = groups.map((_, slot) =>
    withFigures(Object.fromEntries(axes.map(({ dimension }, level) => [dimension, members[level][slot]])), slot),
  );
  const result: Result = { rows, total_rows: totalGroups };
  if (other) result.other = withFigures({}, groups.length);
  if (ignoredFilters.length > 0) result.ignored_filters = ignoredFilters;
  if (unranked) result.unranked = true;
  if (unavailable.size > 0) result.unavailable = Array.from(unavailable, ([measure, reason]) => ({ measure, reason }));
  const periods = measures.flatMap(({ key, periods: read }) => read.map((period) => ({ measure: key, ...period })));
  // Both sides of a ratio often read the same period.
  if (periods.length > 0) result.periods = [...new Map(periods.map((each) => [JSON.stringify(each), each])).values()];
  return result;
}
