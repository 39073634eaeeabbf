export type Summary = "count" | "sum" | "min" | "max";

/** The cell table's column with the number of rows in each cell. */
export const CELL_ROWS = "count(*)";

/** The cell table's column that summarises a column of the rows. */
export function summaryName(summary: Summary, column: string): string {
  return `${summary}(${column})`;
}

export function summaryOf(name: string): Summary {
  return name.slice(0, name.indexOf("(")) as Summary;
}

/** How the summaries of parts make that of their whole. */
export const COMBINED_BY: Record<Summary, Summary> = { count: "sum", sum: "sum", min: "min", max: "max" };

/** The summary of no values. */
export const OF_NOTHING: Record<Summary, number> = { count: 0, sum: 0, min: Number.NaN, max: Number.NaN };

/** Takes the values from `start` up to `end` into a summary. */
type Fold = (summary: number, values: Float64Array, start: number, end: number) => number;

// NULL is NaN, and loops test for it with `value === value`: in workerd `Number.isNaN` doubles their time.
export const FOLDS: Record<Summary, Fold> = {
  count(count, values, start, end): number {
    for (let at = start; at < end; at++) {
      const value = values[at];
      if (value === value) count++;
    }
    return count;
  },
  sum(before, values, start, end): number {
    // Two sums don't wait for each other.
    let even = 0;
    let odd = 0;
    for (let at = start + 1; at < end; at += 2) {
      const first = values[at - 1];
      const second = values[at];
      if (first === first) even += first;
      if (second === second) odd += second;
    }
    const last = (end - start) & 1 ? values[end - 1] : 0;
    const sum = before + (even + odd + (last === last ? last : 0));
    // An overflow both ways must not pass for NULL.
    return sum === sum ? sum : Number.POSITIVE_INFINITY;
  },
  // No comparison with NaN holds, so the first value replaces it.
  min(min, values, start, end): number {
    for (let at = start; at < end; at++) {
      const value = values[at];
      if (!(min <= value) && value === value) min = value;
    }
    return min;
  },
  max(max, values, start, end): number {
    for (let at = start; at < end; at++) {
      const value = values[at];
      if (!(max >= value) && value === value) max = value;
    }
    return max;
  },
};

/** Summarises each run of values. The first starts at 0, and each other where the one before ends. */
export function summariseRuns(summary: Summary, values: Float64Array, ends: Int32Array, out: Float64Array): void {
  const [fold, empty] = [FOLDS[summary], OF_NOTHING[summary]];
  for (let run = 0, start = 0; run < ends.length; start = ends[run++]) out[run] = fold(empty, values, start, ends[run]);
}
