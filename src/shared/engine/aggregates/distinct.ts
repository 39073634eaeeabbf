import { countBits } from "../../bits.ts";
import type { IdColumn } from "../../snapshot/manifest.ts";
import type { Task } from "../scan/task.ts";
import { aligned, type Stack } from "../workspace.ts";
import { type Collector, type Groups, gather, type Search, smallGroup } from "./gather.ts";

class BitmapCollector implements Collector {
  constructor(
    private readonly bits: Int32Array,
    private readonly nullId: number,
    private readonly settle: (count: number) => void,
  ) {}

  take(ids: Int32Array, start: number, end: number): void {
    const { bits } = this;
    for (let row = start; row < end; row++) {
      const id = ids[row];
      bits[id >> 5] |= 1 << id;
    }
  }

  close(): Search[] {
    const { bits, nullId } = this;
    bits[nullId >> 5] &= ~(1 << nullId);
    this.settle(countBits(bits));
    return [];
  }
}

/** Counts with a bitmap that is clear before and after. */
function countListed(ids: Float64Array, marks: Int32Array, nullId: number): number {
  let count = 0;
  for (let at = 0; at < ids.length; at++) {
    const id = ids[at] | 0;
    count += (~marks[id >> 5] >> id) & 1;
    marks[id >> 5] |= 1 << id;
  }
  count -= (marks[nullId >> 5] >> nullId) & 1;
  for (let at = 0; at < ids.length; at++) marks[ids[at] >> 5] = 0;
  return count;
}

/** A group gets a bitmap of all ids, or a list of its own if that is smaller. */
export async function* distinctCounts(groups: Groups, { name, size }: IdColumn): Task<Float64Array> {
  const counts = groups.workspace.state.floats(groups.grouping.slots);
  const words = (size >> 5) + 1;
  const bytes = aligned(4 * words);
  yield* gather(groups, {
    column: name,
    read: (block) => block.ints(name),
    listedRecords: Math.max(smallGroup(groups.workspace), bytes / 8),
    settlerBytes: bytes,
    settler(scratch: Stack) {
      const marks = scratch.ints(words);
      return (slot, ids): void => {
        counts[slot] = countListed(ids, marks, size);
      };
    },
    search: (slot) => ({
      slot,
      needs: bytes,
      wants: bytes,
      open: (_, scratch) =>
        new BitmapCollector(scratch.ints(words), size, (count) => {
          counts[slot] = count;
        }),
    }),
  });
  return counts;
}
