import { ByteSheet } from "./byte-sheet.ts";

/** Few enough that their lines stay in the processor's cache from one column to the next. */
const LINES_AT_ONCE = 256;

/** Some rows of one column as CSV fields, of which several rows may share one. */
export class SpelledColumn {
  readonly sheet = new ByteSheet(2 ** 12);
  /** Field n lies in the sheet from `bounds[n]` up to `bounds[n + 1]`. */
  readonly bounds: Int32Array;
  readonly fieldOfRow: Int32Array;
  count = 0;

  /** `ending` follows each field: a comma, or the end of a line. */
  constructor(
    fields: number,
    rows: number,
    private readonly ending: string,
  ) {
    this.bounds = new Int32Array(fields + 1);
    this.fieldOfRow = new Int32Array(rows);
  }

  clear(): void {
    this.sheet.length = 0;
    this.count = 0;
  }

  /** What was added to the sheet since the last field is the next. */
  endField(): void {
    this.sheet.addText(this.ending);
    this.bounds[++this.count] = this.sheet.length;
  }
}

/** Writes some lines from `first`, no more than it takes for `out` to have `bytes`, and returns the next row. */
export function writeLines(
  columns: SpelledColumn[],
  first: number,
  end: number,
  out: ByteSheet,
  bytes: number,
): number {
  const places = new Int32Array(Math.min(LINES_AT_ONCE, end - first));
  for (const column of columns) addLengths(column, first, places);
  let lines = 0;
  let to = out.length;
  for (; lines < places.length && to < bytes; lines++) {
    const length = places[lines];
    places[lines] = to;
    to += length;
  }
  out.reserve(to - out.length);
  out.length = to;
  // A column at a time, a loop keeps to the same few arrays.
  for (const column of columns) copyFields(column, first, lines, places, out.view);
  return first + lines;
}

function addLengths({ bounds, fieldOfRow }: SpelledColumn, first: number, lengths: Int32Array): void {
  for (let line = 0; line < lengths.length; line++) {
    const field = fieldOfRow[first + line];
    lengths[line] += bounds[field + 1] - bounds[field];
  }
}

function copyFields(column: SpelledColumn, first: number, lines: number, places: Int32Array, out: DataView): void {
  const { bounds, fieldOfRow } = column;
  const source = column.sheet.view;
  for (let line = 0; line < lines; line++) {
    const field = fieldOfRow[first + line];
    const start = bounds[field];
    const length = bounds[field + 1] - start;
    const to = places[line];
    places[line] = to + length;
    // The moves overlap where they must, so that most lengths take no loop.
    if (length < 4) {
      out.setUint8(to, source.getUint8(start));
      out.setUint8(to + (length >> 1), source.getUint8(start + (length >> 1)));
      out.setUint8(to + length - 1, source.getUint8(start + length - 1));
      continue;
    }
    const last = length - 4;
    out.setInt32(to, source.getInt32(start, true), true);
    for (let done = 4; done < last; done += 4) out.setInt32(to + done, source.getInt32(start + done, true), true);
    out.setInt32(to + last, source.getInt32(start + last, true), true);
  }
}
