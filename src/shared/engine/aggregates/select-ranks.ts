import type { Task } from "../scan/task.ts";
import { aligned, type Stack } from "../workspace.ts";
import { type Collector, type Groups, gather, type Search, smallGroup } from "./gather.ts";
import { Histogram, type Interval, OUTER_BUCKETS } from "./histogram.ts";
import { ListCollector, listWithin } from "./list-collector.ts";
import { RankFinder } from "./rank-finder.ts";

const FEWEST_BUCKETS = 4;
/** For a histogram that can't finish the search. It stays in the processor's cache. */
const COARSE_BUCKETS = 4096;
/** Past this, one more pass costs less than selecting from a list. */
const LONGEST_LIST = 262_144;
/** A value in a list costs about as much time as this many buckets. */
const BUCKETS_PER_LISTED_VALUE = 2;

/** The values of a window are sifted out this many at a time. It is used within one call. */
const sifted = new Float64Array(1024);

export interface OrderedColumn {
  name: string;
  integers: boolean;
  range: Interval;
  bulk: Interval;
}

/** The value of one rank, from 0, is to go to `out[slot]`. */
export interface Wanted {
  rank: number;
  out: Float64Array;
}

/** The part of a group's values in which some ranks lie. */
interface Window {
  slot: number;
  interval: Interval;
  /** How many values lie in it (at first: at most), and how many before it. */
  count: number;
  before: number;
  /** Ascending. Unknown until a first pass has counted the values that aren't NULL. */
  wanted?: Wanted[];
}

/**
 * Finds the values of some ranks in each group, exactly. A window that fits in memory is listed and selected from.
 * A larger one is counted into buckets, and those that hold the ranks become the next pass's windows.
 */
export async function* selectRanks(
  groups: Groups,
  column: OrderedColumn,
  ranksOf: (slot: number, count: number) => Wanted[],
): Task<void> {
  const ascending = (slot: number, count: number): Wanted[] =>
    count === 0 ? [] : ranksOf(slot, count).sort((left, right) => left.rank - right.rank);
  const finder = new RankFinder();

  function settle(
    slot: number,
    values: Float64Array,
    wanted: Wanted[] = ascending(slot, values.length),
    before: number = 0,
  ): void {
    const ranks = wanted.map(({ rank }) => rank - before);
    for (const [index, value] of finder.find(values, ranks).entries()) wanted[index].out[slot] = value;
  }

  function search(window: Window): Search {
    const { slot, interval, count } = window;
    const exactBuckets = column.integers ? interval[1] - interval[0] + 1 : Number.POSITIVE_INFINITY;
    const bucketBytes = (buckets: number): number => aligned(4 * (Math.max(buckets, FEWEST_BUCKETS) + OUTER_BUCKETS));
    const counted = exactBuckets <= BUCKETS_PER_LISTED_VALUE * Math.min(count, LONGEST_LIST);
    const listed = !counted && count <= LONGEST_LIST;
    const wants = counted ? bucketBytes(exactBuckets) : listed ? 8 * count : bucketBytes(COARSE_BUCKETS);

    function open(bytes: number, scratch: Stack): Collector {
      if (listed && bytes === wants) {
        return new ListCollector(scratch.floats(count), interval, (values) =>
          settle(slot, values, window.wanted, window.before),
        );
      }
      const exact = counted && bytes === wants;
      const counts = scratch.ints((exact ? bytes : Math.min(bytes, bucketBytes(COARSE_BUCKETS))) / 4);
      const histogram = new Histogram(counts, exact || window.wanted ? interval : column.bulk, column.integers);
      return new Narrowing(window, histogram, (total) => ascending(slot, total), search);
    }
    return { slot, needs: Math.min(wants, bucketBytes(FEWEST_BUCKETS)), wants, open };
  }

  yield* gather(groups, {
    column: column.name,
    read: (block) => block.floats(column.name),
    listedRecords: smallGroup(groups.workspace),
    settlerBytes: 0,
    settler: () => settle,
    search: (slot, records) => search({ slot, interval: column.range, count: records, before: 0 }),
  });
}

class Narrowing implements Collector {
  /** Of the values in the window. Buckets alone would take hundreds of passes to close in on many equal doubles. */
  private least = Number.POSITIVE_INFINITY;
  private leastCount = 0;
  private greatest = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly window: Window,
    private readonly histogram: Histogram,
    private readonly ranksOf: (count: number) => Wanted[],
    private readonly search: (window: Window) => Search,
  ) {}

  take(values: Float64Array, start: number, end: number): void {
    const { window, histogram } = this;
    if (!window.wanted) histogram.add(values, start, end);
    else
      for (; start < end; start += sifted.length) {
        const count = listWithin(values, start, Math.min(start + sifted.length, end), window.interval, sifted, 0);
        if (count > 0) this.takeSifted(count);
      }
  }

  private takeSifted(count: number): void {
    this.histogram.add(sifted, 0, count);
    for (let at = 0; at < count; at++) {
      const value = sifted[at];
      if (value > this.greatest) this.greatest = value;
      if (value === this.least) this.leastCount++;
      else if (value < this.least) {
        this.least = value;
        this.leastCount = 1;
      }
    }
  }

  close(): Search[] {
    const { window, histogram } = this;
    const { counts } = histogram;
    const { slot } = window;
    const [least, greatest] = window.wanted ? [this.least, this.greatest] : window.interval;
    const windows = new Map<number, Required<Window>>();
    let bucket = 0;
    let { before } = window;
    for (const wanted of window.wanted ?? this.ranksOf(sum(counts))) {
      while (before + counts[bucket] <= wanted.rank) before += counts[bucket++];
      const edges = histogram.interval(bucket);
      const interval: Interval = [Math.max(edges[0], least), Math.min(edges[1], greatest)];
      if (wanted.rank < window.before + this.leastCount) wanted.out[slot] = least;
      else if (interval[0] === interval[1]) wanted.out[slot] = interval[0];
      else {
        const next = windows.get(bucket) ?? { slot, interval, count: counts[bucket], before, wanted: [] };
        next.wanted.push(wanted);
        windows.set(bucket, next);
      }
    }
    return [...windows.values()].map(this.search);
  }
}

function sum(counts: Int32Array): number {
  let total = 0;
  for (let at = 0; at < counts.length; at++) total += counts[at];
  return total;
}
