import type { Source } from "../../src/shared/sources/source.ts";

export const LIMITS = { timeoutMs: 20_000 };

export async function readAll(source: Source, sql: string, limits = LIMITS): Promise<(string | null)[][]> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const rows: (string | null)[][] = [];
  for await (const { rows: count, columns, bytes, starts, ends } of source.read(sql, limits)) {
    for (let row = 0; row < count; row++) {
      rows.push(
        Array.from({ length: columns }, (_, column) => {
          const cell = row * columns + column;
          return ends[cell] === -1 ? null : decoder.decode(bytes.subarray(starts[cell], ends[cell]));
        }),
      );
    }
  }
  return rows;
}
