import type { IdColumn } from "../../snapshot/manifest.ts";
import type { Task } from "../scan/task.ts";
import { aligned } from "../workspace.ts";
import { type Collector, type Groups, gather, type Search, smallGroup } from "./gather.ts";
import { ListCollector } from "./list-collector.ts";

interface Leader {
  id: number;
  count: number;
}

const NO_LEADER: Leader = { id: Number.NaN, count: 0 };

/** Counts a group's ids from `first`, as many as `counts` holds. */
class TallyCollector implements Collector {
  constructor(
    private readonly counts: Int32Array,
    private readonly first: number,
    private readonly leader: Leader,
    private readonly next: (leader: Leader) => Search[],
  ) {}

  take(ids: Float64Array, start: number, end: number): void {
    const { counts, first } = this;
    for (let row = start; row < end; row++) {
      const at = ids[row] - first;
      if (at >= 0 && at < counts.length) counts[at | 0]++;
    }
  }

  close(): Search[] {
    let { id, count } = this.leader;
    for (let at = 0; at < this.counts.length; at++) {
      if (this.counts[at] <= count) continue;
      id = this.first + at;
      count = this.counts[at];
    }
    return this.next({ id, count });
  }
}

function modeOfListed(ids: Float64Array): number {
  ids.sort();
  let { id, count } = NO_LEADER;
  for (let start = 0, end = 1; start < ids.length; start = end++) {
    while (end < ids.length && ids[end] === ids[start]) end++;
    if (end - start <= count) continue;
    id = ids[start];
    count = end - start;
  }
  return id;
}

/** Each group's most frequent id. Ids ascend as the values do and are met in order, so the smallest wins a tie. */
export async function* modes(groups: Groups, { name, size }: IdColumn): Task<Float64Array> {
  const { workspace, grouping } = groups;
  const winners = workspace.state.floats(grouping.slots, Number.NaN);
  const mostBytes = aligned(workspace.stepBytes / 2);
  const settle = (slot: number, ids: Float64Array): void => {
    winners[slot] = modeOfListed(ids);
  };

  function tally(slot: number, first: number, leader: Leader): Search {
    const bytes = Math.min(aligned(4 * (size - first)), mostBytes);
    const end = first + bytes / 4;
    const next = (found: Leader): Search[] => {
      winners[slot] = found.id;
      return end < size ? [tally(slot, end, found)] : [];
    };
    return {
      slot,
      needs: bytes,
      wants: bytes,
      open: (_, scratch) => new TallyCollector(scratch.ints(bytes / 4), first, leader, next),
    };
  }

  function search(slot: number, records: number): Search {
    const bytes = 8 * records;
    if (bytes > Math.min(4 * size, mostBytes)) return tally(slot, 0, NO_LEADER);
    return {
      slot,
      needs: bytes,
      wants: bytes,
      open: (_, scratch) => new ListCollector(scratch.floats(records), [0, size], (ids) => settle(slot, ids)),
    };
  }

  yield* gather(groups, {
    column: name,
    read: (block) => block.floats(name),
    listedRecords: smallGroup(workspace),
    settlerBytes: 0,
    settler: () => settle,
    search,
  });
  return winners;
}
