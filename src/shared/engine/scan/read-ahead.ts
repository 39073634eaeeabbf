import { readChunk } from "../../snapshot/chunks.ts";
import type { Dataset } from "../../snapshot/dataset.ts";

const AHEAD_BYTES = 6 * 2 ** 20;

/** Yields the chunks of some columns for each of some segments, while the reads of the next ones are under way. */
export async function* readSegments(
  { rowTable: table, files }: Dataset,
  segments: number[],
  columns: number[],
): AsyncGenerator<DataView[]> {
  const bytesOf = (segment: number): number =>
    columns.reduce((bytes, column) => bytes + table.groups[segment].chunks[column].length, 0);
  const reads: Promise<DataView[]>[] = [];
  let next = 0;
  let bytesAhead = 0;
  for (const segment of segments) {
    while (next < segments.length && (reads.length === 0 || bytesAhead + bytesOf(segments[next]) <= AHEAD_BYTES)) {
      const { chunks } = table.groups[segments[next]];
      const read = Promise.all(columns.map((column) => readChunk(files, table, chunks[column])));
      // Its failure is met when its turn comes, or not at all if the pass ends first.
      read.catch(() => {});
      reads.push(read);
      bytesAhead += bytesOf(segments[next++]);
    }
    const chunks = await (reads.shift() as Promise<DataView[]>);
    yield chunks;
    for (const chunk of chunks) files.release(chunk);
    bytesAhead -= bytesOf(segment);
  }
}
