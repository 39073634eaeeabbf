import type { Collector, Search } from "./gather.ts";
import type { Interval } from "./histogram.ts";

/** Adds those of some values that lie in an interval to the `length` in `list`, and returns its new length. */
export function listWithin(
  values: Float64Array,
  start: number,
  end: number,
  interval: Interval,
  list: Float64Array,
  length: number,
): number {
  const least = interval[0];
  const greatest = interval[1];
  const middle = least / 2 + greatest / 2;
  const width = greatest - least + Number.MIN_VALUE;
  for (let row = start; row < end; row++) {
    const value = values[row];
    // The first test is wider than the other two, and saves them a branch that goes either way half the time.
    if (Math.abs(value - middle) <= width && value >= least && value <= greatest) list[length++] = value;
  }
  return length;
}

/** Lists a group's values that lie in an interval. */
export class ListCollector implements Collector {
  private length = 0;

  constructor(
    private readonly list: Float64Array,
    private readonly interval: Interval,
    private readonly settle: (values: Float64Array) => void,
  ) {}

  take(values: Float64Array, start: number, end: number): void {
    this.length = listWithin(values, start, end, this.interval, this.list, this.length);
  }

  close(): Search[] {
    this.settle(this.list.subarray(0, this.length));
    return [];
  }
}
