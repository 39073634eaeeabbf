import type { Result } from "../model/query.ts";
import { type MeasureView, termsOf, type View } from "../model/view.ts";
import { fieldOf } from "./fields.ts";
import { memberFormatter } from "./format.ts";

/** `as of Dec 31, 2026`, where all of a result's figures for a stock read one period. */
export function asOf(measure: string, result: Result | undefined, dataset: string, view: View): string | undefined {
  const read = result?.periods?.filter((each) => each.measure === measure) ?? [];
  if (read.length === 0) return undefined;
  const names = read.flatMap(({ dimension, period }) => {
    const field = fieldOf(view, dimension, dataset);
    if (period === null) return [];
    const name = memberFormatter(field, view.locale)(period);
    return field.kind === "date" ? name : `${field.label} ${name}`;
  });
  return names.length > 0 ? `as of ${[...new Set(names)].join(" and ")}` : "no period passes the filters";
}

/** `the latest Day of each month`, for a stock that is grouped by buckets of its period. */
export function inEachBucket(measure: MeasureView, by: string[], dataset: string, view: View): string | undefined {
  const buckets = by.map((name) => fieldOf(view, name, dataset)).filter(({ grain }) => grain !== "day");
  const rules = termsOf(measure.formula).flatMap(({ stock }) => {
    const field = buckets.find(({ key }) => key === stock?.period);
    if (!stock || !field) return [];
    return `the ${stock.reads === "last" ? "latest" : "earliest"} date in each ${field.grain}`;
  });
  return rules.length > 0 ? `as of ${[...new Set(rules)].join(" and ")}` : undefined;
}
