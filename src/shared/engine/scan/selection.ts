import type { Decoded } from "../kept-columns.ts";
import type { Stack } from "../workspace.ts";
import type { PagePlace } from "./page-place.ts";
import type { RowColumns } from "./row-columns.ts";
import { keepPassing, listPassing, selectRange } from "./select.ts";
import type { Matcher } from "./visit.ts";

/** From this length on average, ranges are copied faster whole than row by row. */
const LONG_RANGE = 48;

/** Which of a page's rows pass some filters, and where each stands once they are packed together. */
export class Selection {
  place!: PagePlace;
  count = 0;
  /** The first `cellCount` are the cells that have such rows. */
  readonly cells: Int32Array;
  cellCount = 0;
  /** As the place's bounds, but among the packed rows, and only around those cells. */
  readonly bounds: Int32Array;
  /** The start and the end of each range of rows, while no filter has looked at single rows. */
  private readonly ranges: Int32Array;
  private rangeCount = 0;
  private readonly listed: Int32Array;
  private isListed = false;

  constructor(pageRows: number, stack: Stack) {
    this.cells = stack.ints(pageRows);
    this.bounds = stack.ints(pageRows + 1);
    this.ranges = stack.ints(pageRows + 1);
    this.listed = stack.ints(pageRows);
  }

  filter(place: PagePlace, cellMatchers: Matcher[], rowMatchers: Matcher[], columns: RowColumns): void {
    this.place = place;
    this.cellCount = selectRange(place.cells, cellMatchers, place.firstCell, place.endCell, this.cells);
    this.packCells();
    if (this.count === 0 || rowMatchers.length === 0) return;
    const { ranges, rangeCount, listed } = this;
    const first = columns.page(rowMatchers[0].dimension, place.page);
    let count = 0;
    for (let at = 0; at < 2 * rangeCount; at += 2)
      count = listPassing(first, rowMatchers[0].bits, ranges[at], ranges[at + 1], listed, count);
    for (let at = 1; at < rowMatchers.length && count > 0; at++)
      count = keepPassing(columns.page(rowMatchers[at].dimension, place.page), rowMatchers[at].bits, listed, count);
    this.packListed(count);
  }

  /** Just these rows, which ascend. */
  choose(place: PagePlace, rows: ArrayLike<number>): void {
    this.place = place;
    this.cellCount = selectRange(place.cells, [], place.firstCell, place.endCell, this.cells);
    this.listed.set(rows);
    this.packListed(rows.length);
  }

  /** The first `count` are the rows, by their place in the page. */
  rows(): Int32Array {
    const { ranges, rangeCount, listed } = this;
    if (this.isListed) return listed;
    for (let at = 0, count = 0; at < 2 * rangeCount; at += 2)
      for (let row = ranges[at], end = ranges[at + 1]; row < end; row++) listed[count++] = row;
    this.isListed = true;
    return listed;
  }

  /** Packs a column of the page into `out`. */
  pack(values: Decoded, out: Int32Array | Float64Array): void {
    const { ranges, rangeCount, count } = this;
    if (rangeCount > 0 && count >= LONG_RANGE * rangeCount) {
      for (let at = 0, to = 0; at < 2 * rangeCount; to += ranges[at + 1] - ranges[at], at += 2)
        out.set(values.subarray(ranges[at], ranges[at + 1]), to);
    } else gather(values, this.rows(), count, out);
  }

  /** Gives each packed row its cell's id. It sums the changes of id, which takes no branch that depends on a cell's size. */
  spread(ids: Int32Array, out: Int32Array): void {
    const { cells, cellCount, bounds, count } = this;
    const { firstCell } = this.place;
    out.fill(0, 0, count);
    for (let at = 1; at < cellCount; at++) out[bounds[cells[at] - firstCell]] = ids[cells[at]] - ids[cells[at - 1]];
    for (let row = 0, id = ids[cells[0]]; row < count; row++) {
      id = (id + out[row]) | 0;
      out[row] = id;
    }
  }

  private packCells(): void {
    const { cells, cellCount, bounds, ranges } = this;
    const { firstCell, bounds: inPage } = this.place;
    let count = 0;
    let last = -1;
    for (let at = 0; at < cellCount; at++) {
      const cell = cells[at] - firstCell;
      const start = inPage[cell];
      const end = inPage[cell + 1];
      if (last < 0 || ranges[last] !== start) {
        ranges[last + 1] = start;
        last += 2;
      }
      ranges[last] = end;
      bounds[cell] = count;
      count += end - start;
      bounds[cell + 1] = count;
    }
    this.count = count;
    this.rangeCount = (last + 1) >> 1;
    this.isListed = false;
  }

  private packListed(count: number): void {
    const { cells, bounds, listed } = this;
    const { firstCell, bounds: inPage } = this.place;
    let kept = 0;
    for (let at = 0, packed = 0; packed < count; at++) {
      const cell = cells[at] - firstCell;
      const end = inPage[cell + 1];
      if (listed[packed] >= end) continue;
      cells[kept++] = cells[at];
      bounds[cell] = packed;
      while (packed < count && listed[packed] < end) packed++;
      bounds[cell + 1] = packed;
    }
    this.count = count;
    this.cellCount = kept;
    this.rangeCount = 0;
    this.isListed = true;
  }
}

function gather(values: Decoded, rows: Int32Array, count: number, out: Int32Array | Float64Array): void {
  for (let at = 0; at < count; at++) out[at] = values[rows[at]];
}
