import { LIMB_BASE, type NumberColumn } from "../../snapshot/manifest.ts";
import { type Task, visiting } from "../scan/task.ts";
import type { Block, Grouping, Runs, Scope } from "../scan/visit.ts";
import type { Stack } from "../workspace.ts";
import { unscale } from "./figures.ts";

/** Squares about the mean so far cancel by no more than the number of rows that are added at once. */
const STRETCH_ROWS = 128;

interface Moments {
  counts: Float64Array;
  means: Float64Array;
  squares: Float64Array;
}

/** A value's distance is that of its lowest limb from `origin`, plus its entry in `higher`. */
function addStretch(
  lowest: Float64Array,
  higher: Float64Array,
  start: number,
  end: number,
  origin: number,
  { counts, means, squares }: Moments,
  slot: number,
): void {
  const mean = means[slot];
  let nulls = 0;
  let sum = 0;
  let square = 0;
  for (let row = start; row < end; row++) {
    const step = higher[row - start] + (lowest[row] - origin) - mean;
    if (lowest[row] === lowest[row]) {
      sum += step;
      square += step * step;
    } else nulls++;
  }
  counts[slot] += end - start - nulls;
  const shift = sum / counts[slot];
  means[slot] = mean + shift;
  squares[slot] += square - sum * shift;
}

/**
 * The sample variance of each slot, or null under two values. It is Welford's method, a stretch of rows at a time, on
 * each value's distance from its group's first. That is taken limb by limb, so that large values with a small spread
 * lose no digits.
 */
export async function* variances(
  scope: Scope,
  grouping: Grouping,
  column: NumberColumn,
  stack: Stack,
): Task<(slot: number) => number | null> {
  const [counts, means, squares] = [0, 1, 2].map(() => stack.floats(grouping.slots));
  const moments = { counts, means, squares };
  const origins = column.limbs.map(() => stack.floats(grouping.slots));

  const distances = new Float64Array(STRETCH_ROWS);

  /** All limbs but the lowest. */
  function measureHigher(limbs: Float64Array[], start: number, end: number, slot: number): void {
    distances.fill(0, 0, end - start);
    for (let limb = limbs.length - 1; limb > 0; limb--) {
      const [values, origin] = [limbs[limb], origins[limb][slot]];
      for (let row = start; row < end; row++)
        distances[row - start] = (distances[row - start] + (values[row] - origin)) * LIMB_BASE;
    }
  }

  function add(limbs: Float64Array[], start: number, end: number, slot: number): void {
    const lowest = limbs[0];
    if (counts[slot] === 0) {
      while (start < end && lowest[start] !== lowest[start]) start++;
      if (start === end) return;
      for (let limb = 0; limb < limbs.length; limb++) origins[limb][slot] = limbs[limb][start];
    }
    if (limbs.length > 1) measureHigher(limbs, start, end, slot);
    addStretch(lowest, distances, start, end, origins[0][slot], moments, slot);
  }

  function runs(block: Block, { count, starts, ends, slots }: Runs): void {
    const limbs = column.limbs.map((name) => block.floats(name));
    for (let run = 0; run < count; run++) {
      for (let start = starts[run]; start < ends[run]; start += STRETCH_ROWS) {
        add(limbs, start, Math.min(start + STRETCH_ROWS, ends[run]), slots[run]);
      }
    }
  }

  yield* visiting([{ table: "rows", scope, grouping, columns: column.limbs, open: () => ({ runs }) }]);
  return (slot) => (counts[slot] < 2 ? null : unscale(column, unscale(column, squares[slot] / (counts[slot] - 1))));
}
