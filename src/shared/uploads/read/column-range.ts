import type { Batch, Grid } from "./grid.ts";
import { quoted, unreadable } from "./messages.ts";

/** `B` and `B7` are in column 1. */
export function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + (reference.charCodeAt(at) & 31);
  return column - 1;
}

export function lettersOf(column: number): string {
  return (column >= 26 ? lettersOf(Math.floor(column / 26) - 1) : "") + String.fromCharCode(65 + (column % 26));
}

/** The grid with nothing outside a range such as `D:F`. */
export function withinColumns(grid: Grid, range: string): Grid {
  const [from, to = from] = range.split(":").map(columnOf);
  if (!/^[a-z]{1,3}(?::[a-z]{1,3})?$/i.test(range) || to < from) {
    throw unreadable(`${quoted(range)} is not a range of columns. Give their letters, as in columns=A:C.`);
  }
  if (grid.keys) throw unreadable("A JSON file's columns have no letters. Send it without columns=.");
  return {
    ...grid,
    async *batches(): AsyncIterable<Batch> {
      for await (const batch of grid.batches()) {
        const rows = batch.rows.map((cells) => cells.slice(0, to + 1).fill(undefined, 0, from));
        const sums = [...(batch.sums ?? [])].filter(([, { columns }]) => columns.some((at) => at >= from && at <= to));
        yield { ...batch, rows, sums: new Map(sums) };
      }
    },
  };
}
