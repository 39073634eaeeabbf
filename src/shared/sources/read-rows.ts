import type { Batch, Limits, Source } from "./source.ts";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true, fatal: false });

export function cellText({ columns, bytes, starts, ends }: Batch, row: number, column: number): string | null {
  const cell = row * columns + column;
  return ends[cell] < 0 ? null : utf8.decode(bytes.subarray(starts[cell], ends[cell]));
}

export function textBytes({ rows, columns, starts, ends }: Batch): number {
  let bytes = 0;
  for (let cell = 0; cell < rows * columns; cell++) if (ends[cell] >= 0) bytes += ends[cell] - starts[cell];
  return bytes;
}

/** A small result, as text. The statement must return no more than it is worth reading: only `most` rows are kept. */
export async function readRows(
  source: Source,
  sql: string,
  limits: Limits,
  most: number,
): Promise<(string | null)[][]> {
  const rows: (string | null)[][] = [];
  for await (const batch of source.read(source.dialect.finish(sql), limits)) {
    for (let row = 0; row < batch.rows && rows.length < most; row++) {
      rows.push(Array.from({ length: batch.columns }, (_, column) => cellText(batch, row, column)));
    }
  }
  return rows;
}
