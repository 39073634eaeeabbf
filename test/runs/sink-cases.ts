import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import type { Sink } from "../../src/shared/snapshot/store.ts";

const MIB = 1024 * 1024;
const GONE = { status: 410 };

/** The period is prime, so that a part in the wrong place shows. */
function pattern(length: number, seed = 0) {
  const bytes = new Uint8Array(length);
  for (let index = 0; index < length; index++) bytes[index] = (index + seed) % 251;
  return bytes;
}

function assertSame(actual: Uint8Array, expected: Uint8Array) {
  assert.equal(actual.length, expected.length);
  assert.equal(Buffer.compare(actual, expected), 0);
}

/** Writes through one buffer that it overwrites, as a capture does. */
async function writeInPieces(sink: Sink, name: string, bytes: Uint8Array, pieceLength: number) {
  const writer = sink.create(name);
  const piece = new Uint8Array(pieceLength);
  for (let start = 0; start < bytes.length; start += pieceLength) {
    const next = bytes.subarray(start, start + pieceLength);
    piece.set(next);
    await writer.write(piece.subarray(0, next.length));
    piece.fill(0);
  }
  await writer.close();
}

function roundTrip(length: number, pieceLength: number) {
  return async (sink: Sink) => {
    await writeInPieces(sink, "file", pattern(length), pieceLength);
    assertSame(await sink.read("file"), pattern(length));
  };
}

/** What every Sink must do. They use node:assert, as they also run inside workerd. */
export const SINK_CASES: Record<string, (sink: Sink) => Promise<void>> = {
  "an empty file": roundTrip(0, 1),
  "a small file": roundTrip(1000, 7),
  "a file of exactly one part": roundTrip(5 * MIB, MIB),
  "a file of exactly two parts": roundTrip(10 * MIB, 700_001),
  "one write of more than two parts": roundTrip(10 * MIB + 1, 11 * MIB),

  async "files that are open at once, and the next"(sink) {
    await Promise.all([1, 2].map((seed) => writeInPieces(sink, `file${seed}`, pattern(6 * MIB, seed), MIB)));
    await writeInPieces(sink, "file3", pattern(100, 3), 10);
    for (const seed of [1, 2]) assertSame(await sink.read(`file${seed}`), pattern(6 * MIB, seed));
    assertSame(await sink.read("file3"), pattern(100, 3));
  },

  async "ranges, also across parts"(sink) {
    await writeInPieces(sink, "file", pattern(6 * MIB), MIB);
    for (const [offset, length] of [
      [0, 1],
      [9, 0],
      [5 * MIB - 10, 20],
      [6 * MIB - 8, 8],
    ] as const) {
      assertSame(await sink.read("file", { offset, length }), pattern(length, offset));
    }
  },

  async "put keeps only the view that it is given, as it was"(sink) {
    const bytes = pattern(100);
    await sink.put("file", bytes.subarray(10, 30));
    bytes.fill(0);
    assertSame(await sink.read("file"), pattern(20, 10));
  },

  async "a file that is open or aborted can't be read"(sink) {
    const writer = sink.create("file");
    await writer.write(pattern(6 * MIB));
    await assert.rejects(async () => sink.read("file"), GONE);
    await writer.abort();
    await assert.rejects(async () => sink.read("file"), GONE);
  },

  async "remove takes only the named files"(sink) {
    for (const name of ["a", "ab"]) await sink.put(name, pattern(5));
    await sink.remove([]);
    await sink.remove(["a", "never-written"]);
    await assert.rejects(async () => sink.read("a"), GONE);
    assertSame(await sink.read("ab"), pattern(5));
  },
};
