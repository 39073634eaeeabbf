import { free } from "../../free.ts";

/** Sorts a segment's rows by its cell dimensions, in arrays that every segment reuses. */
export class SegmentSorter {
  /** For each place in the sorted segment, the row that goes there. */
  private order: Int32Array;
  private spare: Int32Array;
  private readonly endsCell: Uint8Array;
  private rows = 0;

  constructor(capacity: number) {
    this.order = new Int32Array(capacity);
    this.spare = new Int32Array(capacity);
    this.endsCell = new Uint8Array(capacity);
  }

  /** `dimensions` load their ids into `ids`. Returns the row at which each cell ends. */
  sort(ids: Int32Array, dimensions: (() => void)[]): Int32Array {
    const { endsCell } = this;
    const rows = ids.length;
    this.rows = rows;
    for (let row = 0; row < rows; row++) this.order[row] = row;
    for (const load of dimensions.toReversed()) {
      load();
      this.sortStablyBy(ids);
    }
    endsCell.fill(0);
    endsCell[rows - 1] = 1;
    for (const load of dimensions) {
      load();
      const sorted = this.sortedIds(ids);
      for (let row = 1; row < rows; row++) if (sorted[row] !== sorted[row - 1]) endsCell[row - 1] = 1;
    }
    let cells = 0;
    for (let row = 0; row < rows; row++) if (endsCell[row]) this.spare[cells++] = row + 1;
    return this.spare.slice(0, cells);
  }

  /** A view that the next call overwrites. */
  sortedIds(ids: Int32Array): Int32Array {
    const { order, spare, rows } = this;
    for (let row = 0; row < rows; row++) spare[row] = ids[order[row]];
    return spare.subarray(0, rows);
  }

  sortNumbers(values: Float64Array, out: Float64Array): void {
    const { order, rows } = this;
    for (let row = 0; row < rows; row++) out[row] = values[order[row]];
  }

  dispose(): void {
    free(this.order, this.spare, this.endsCell);
  }

  private sortStablyBy(ids: Int32Array): void {
    const { order, spare, rows } = this;
    const [min, max] = idRange(ids);
    const next = new Int32Array(max - min + 2);
    for (let row = 0; row < rows; row++) next[ids[row] - min + 1]++;
    for (let id = 1; id < next.length; id++) next[id] += next[id - 1];
    for (let place = 0; place < rows; place++) spare[next[ids[order[place]] - min]++] = order[place];
    this.order = spare;
    this.spare = order;
  }
}

export function idRange(ids: Int32Array): [number, number] {
  let min = ids[0];
  let max = ids[0];
  for (let row = 1; row < ids.length; row++) {
    if (ids[row] < min) min = ids[row];
    if (ids[row] > max) max = ids[row];
  }
  return [min, max];
}
