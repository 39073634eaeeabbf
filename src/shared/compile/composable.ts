import type { Aggregate } from "./view.ts";

const ADDITIVE: Aggregate[] = ["sum", "count", "min", "max"];

const IN_WORDS: Partial<Record<Aggregate, string>> = {
  avg: "an average",
  count_distinct: "a distinct count",
  median: "a median",
  percentile_cont: "a percentile",
  percentile_disc: "a percentile",
  stddev: "a standard deviation",
  variance: "a variance",
  mode: "a most frequent value",
};

/** Whether its figure for a whole follows from its figures for the parts. */
export function isAdditive(agg: Aggregate): boolean {
  return ADDITIVE.includes(agg);
}

export function inWords(agg: Aggregate): string {
  return IN_WORDS[agg] ?? `a ${agg}`;
}
