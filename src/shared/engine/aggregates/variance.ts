import { LIMB_BASE, type NumberColumn } from "../../snapshot/manifest.ts";
import { type Task, visiting } from "../scan/task.ts";
import type { Block, Grouping, Runs, Scope } from "../scan/visit.ts";
import type { Stack } from "../workspace.ts";
import { unscale } from "./figures.ts";

/**
 * The sample variance of each slot, or null under two values. It is Welford's method on each value's distance from
 * its group's first, taken limb by limb, so that large values with a small spread lose no digits.
 */
export async function* variances(
  scope: Scope,
  grouping: Grouping,
  column: NumberColumn,
  stack: Stack,
): Task<(slot: number) => number | null> {
  const counts = stack.floats(grouping.slots);
  const means = stack.floats(grouping.slots);
  const squares = stack.floats(grouping.slots);
  const origins = column.limbs.map(() => stack.floats(grouping.slots));

  function runs(block: Block, { count, starts, ends, slots }: Runs): void {
    const limbs = column.limbs.map((name) => block.floats(name));
    const lowest = limbs[0];
    for (let run = 0; run < count; run++) {
      const slot = slots[run];
      let seen = counts[slot];
      let mean = means[slot];
      let square = squares[slot];
      for (let row = starts[run], end = ends[run]; row < end; row++) {
        if (lowest[row] !== lowest[row]) continue;
        let distance = 0;
        for (let limb = limbs.length - 1; limb >= 0; limb--) {
          if (seen === 0) origins[limb][slot] = limbs[limb][row];
          distance = distance * LIMB_BASE + (limbs[limb][row] - origins[limb][slot]);
        }
        const step = distance - mean;
        mean += step * (1 / ++seen);
        square += step * (distance - mean);
      }
      counts[slot] = seen;
      means[slot] = mean;
      squares[slot] = square;
    }
  }

  yield* visiting([{ table: "rows", scope, grouping, columns: column.limbs, open: () => ({ runs }) }]);
  return (slot) => (counts[slot] < 2 ? null : unscale(column, unscale(column, squares[slot] / (counts[slot] - 1))));
}
