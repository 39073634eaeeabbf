import type { Chunk } from "../../parquet/table.ts";
import { readChunk } from "../../snapshot/chunks.ts";
import type { Dataset } from "../../snapshot/dataset.ts";

const AHEAD_BYTES = 6 * 2 ** 20;
/** The chunks of a table that takes no more of the cache stay there: asking for them would cost more than scanning them. */
const KEPT_SHARE = 0.4;

/** Yields the chunks of some columns for each of some segments, while the reads of the next ones are under way. */
export async function* readSegments(
  { rowTable: table, files, cached, cacheBytes }: Dataset,
  segments: number[],
  columns: number[],
): AsyncGenerator<DataView[]> {
  const bytesOf = (segment: number): number =>
    columns.reduce((bytes, column) => bytes + table.groups[segment].chunks[column].length, 0);
  const isKept = table.bytes <= KEPT_SHARE * cacheBytes;
  const read = (chunk: Chunk): Promise<DataView> =>
    isKept
      ? cached(`rows/${chunk.offset}`, async () => ({
          value: await readChunk(files, table, chunk),
          bytes: chunk.length,
        }))
      : readChunk(files, table, chunk);
  const reads: Promise<DataView[]>[] = [];
  let next = 0;
  let bytesAhead = 0;
  for (const segment of segments) {
    while (next < segments.length && (reads.length === 0 || bytesAhead + bytesOf(segments[next]) <= AHEAD_BYTES)) {
      const { chunks } = table.groups[segments[next]];
      const reading = Promise.all(columns.map((column) => read(chunks[column])));
      // Its failure is met when its turn comes, or not at all if the pass ends first.
      reading.catch(() => {});
      reads.push(reading);
      bytesAhead += bytesOf(segments[next++]);
    }
    const chunks = await (reads.shift() as Promise<DataView[]>);
    yield chunks;
    if (!isKept) for (const chunk of chunks) files.release(chunk);
    bytesAhead -= bytesOf(segment);
  }
}
