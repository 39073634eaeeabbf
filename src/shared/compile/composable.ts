import type { Aggregate, LatticeCell } from "../model/view.ts";

/** How the figures for parts make the figure for the whole, where they do. */
export const COMBINED_BY: Partial<Record<Aggregate, LatticeCell["combine"]>> = {
  sum: "sum",
  count: "sum",
  min: "min",
  max: "max",
};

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

export function isAdditive(agg: Aggregate): boolean {
  return agg in COMBINED_BY;
}

export function inWords(agg: Aggregate): string {
  return IN_WORDS[agg] ?? `a ${agg}`;
}
