import { viewOf } from "../../parquet/page.ts";
import type { Chunk } from "../../parquet/table.ts";
import { chunkIn, rangeOf } from "../../snapshot/chunks.ts";
import type { Dataset } from "../../snapshot/dataset.ts";
import { type ByteRange, type OpenRead, openRead } from "../../snapshot/store.ts";

/** Of the segment that is being scanned and of the next ones. */
const HELD_BYTES = 6 * 2 ** 20;
/** Requests beyond those, whose bytes are left on the wire. A Worker has six connections, and one must stay free. */
const MAX_UNREAD = 5;
/** Reading through this much between two chunks costs less than a request. */
const MAX_GAP_BYTES = 256 * 1024;

/** Chunks of one segment that are read by one request. */
interface Span {
  chunks: Chunk[];
  range: ByteRange;
  opened?: Promise<OpenRead>;
  bytes?: Promise<Uint8Array>;
}

/** Yields each segment's chunks in turn. All are asked for at the start, in as few requests as may be. */
export async function* readAtOnce({ rowTable, chunks, files }: Dataset, wanted: Chunk[][]): AsyncGenerator<DataView[]> {
  const reads = wanted.map((segment) => metLater(Promise.all(segment.map((chunk) => chunks.read(rowTable, chunk)))));
  for await (const views of reads) {
    yield views;
    for (const view of views) files.release(view);
  }
}

/** The same, with the reads of only the next few segments under way. */
export async function* readInTurn({ rowTable, files }: Dataset, wanted: Chunk[][]): AsyncGenerator<DataView[]> {
  const bySegment = wanted.map(spansOf);
  const ahead = bySegment.flat();

  /** The first `due` spans are read whatever their size. */
  function advance(due: number): void {
    let [bytes, unread] = [0, 0];
    for (const [at, span] of ahead.entries()) {
      bytes += span.range.length;
      const isHeld = at < due || bytes <= HELD_BYTES;
      if (!isHeld && ++unread > MAX_UNREAD) return;
      span.opened ??= metLater(openRead(files, rowTable.file, span.range));
      if (isHeld) span.bytes ??= metLater(span.opened.then((read) => read.bytes()));
    }
  }

  try {
    for (const [segment, spans] of bySegment.entries()) {
      advance(spans.length);
      const read = await Promise.all(spans.map(({ bytes }) => bytes as Promise<Uint8Array>));
      yield wanted[segment].map((chunk) => {
        const at = spans.findIndex(({ chunks }) => chunks.includes(chunk));
        return viewOf(chunkIn(read[at], spans[at].range, chunk));
      });
      for (const bytes of read) files.release(bytes);
      ahead.splice(0, spans.length);
    }
  } finally {
    for (const { opened, bytes } of ahead) if (opened && !bytes) metLater(opened.then((read) => read.cancel()));
  }
}

function spansOf(chunks: Chunk[]): Span[] {
  const runs: Chunk[][] = [];
  let end = Number.NEGATIVE_INFINITY;
  for (const chunk of chunks.toSorted((left, right) => left.offset - right.offset)) {
    if (chunk.offset - end > MAX_GAP_BYTES) runs.push([]);
    runs[runs.length - 1].push(chunk);
    end = chunk.offset + chunk.length;
  }
  return runs.map((run) => ({ chunks: run, range: rangeOf(run) }));
}

/** Its failure is met when its turn comes, or not at all if the pass ends first. */
function metLater<T>(step: Promise<T>): Promise<T> {
  step.catch(() => {});
  return step;
}
