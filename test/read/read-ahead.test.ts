import { expect, test } from "vitest";
import { readInTurn } from "../../src/shared/engine/scan/read-ahead.ts";
import { Dataset } from "../../src/shared/snapshot/dataset.ts";

const MIB = 2 ** 20;
const SEGMENTS = Array.from({ length: 20 }, (_, segment) => segment);

/** Each segment has four chunks of 1 MiB, and a chunk starts with its place in the file. Reads note their steps. */
function largeTable(failsAt?: number) {
  const groups = SEGMENTS.map((segment) => ({
    chunks: [0, 1, 2, 3].map((column) => ({ offset: (4 * segment + column) * MIB, length: MIB })),
  }));
  const steps = { opened: 0, taken: 0, released: 0, cancelled: 0 };
  const files = {
    async open(_name, { offset, length }) {
      if (steps.opened++ === failsAt) throw new Error("The bucket failed");
      async function bytes() {
        steps.taken++;
        const read = new Uint8Array(length);
        for (let at = 0; at < length; at += MIB) read[at] = (offset + at) / MIB;
        return read;
      }
      return { bytes, cancel: () => steps.cancelled++ };
    },
    release: () => steps.released++,
  };
  return { steps, data: new Dataset({ rowTable: { groups, bytes: 80 * MIB } }, files) };
}

const readSegments = (data, segments, columns) =>
  readInTurn(
    data,
    segments.map((segment) => columns.map((column) => data.rowTable.groups[segment].chunks[column])),
  );
const settle = () => new Promise((resolve) => setImmediate(resolve));

test("a long scan has seven segments on their way and holds two, with one request for neighbouring columns", async () => {
  const { data, steps } = largeTable();
  let segment = 0;
  for await (const chunks of readSegments(data, SEGMENTS, [2, 1])) {
    expect(chunks.map((chunk) => chunk.getUint8(0))).toEqual([4 * segment + 2, 4 * segment + 1]);
    await settle();
    const upTo = (ahead: number) => Math.min(SEGMENTS.length, segment + ahead);
    expect(steps).toEqual({ opened: upTo(7), taken: upTo(2), released: segment, cancelled: 0 });
    segment++;
  }
  expect(segment).toBe(SEGMENTS.length);
});

test("columns far apart are read apart, and a scan that ends early cancels what it left unread", async () => {
  const { data, steps } = largeTable();
  for await (const chunks of readSegments(data, SEGMENTS.slice(1), [3, 0])) {
    expect(chunks.map((chunk) => chunk.getUint8(0))).toEqual([7, 4]);
    break;
  }
  await settle();
  expect(steps).toMatchObject({ opened: 10, taken: 5, cancelled: 5 });
});

test("a read that fails ahead of the scan fails it when its turn comes", async () => {
  const segments = readSegments(largeTable(3).data, SEGMENTS, [1, 2]);
  for (let turn = 0; turn < 3; turn++) expect((await segments.next()).done).toBe(false);
  await expect(segments.next()).rejects.toThrow("The bucket failed");
});
