import { expect, test, vi } from "vitest";
import { OPENING_FILE, packOpening, unpackOpening, withOpening } from "../../src/shared/snapshot/opening.ts";
import { edgeFiles, ReadCounts } from "../../src/shared/storage/edge-files.ts";
import { memorySink } from "../support/memory-sink.ts";

const encode = (text: string) => new TextEncoder().encode(text);

test("an opening holds the smallest files that fit, and a reader can't spoil them", async () => {
  const sink = memorySink();
  const tables = Object.entries({ rows: 700_000, cells: 600_000, members: 3 }).map(([file, bytes]) => ({
    file,
    bytes,
  }));
  for (const [at, { file, bytes }] of tables.entries()) await sink.put(file, new Uint8Array(bytes).fill(at + 1));
  await sink.put("manifest.json", encode("{}"));
  const datasets = [{ rowTable: tables[0], cellTable: tables[1], ids: [{ dictionary: tables[2] }, {}] }];
  const files = withOpening(sink, unpackOpening(await packOpening(sink, { datasets })));

  const read = vi.spyOn(sink, "read");
  (await files.read("members")).fill(0);
  expect([...(await files.read("members"))]).toEqual([3, 3, 3]);
  expect([...(await files.read("cells", { offset: 599_998, length: 2 }))]).toEqual([2, 2]);
  expect([...(await files.read("rows", { offset: 0, length: 1 }))]).toEqual([1]);
  expect(read.mock.calls.map(([name]) => name)).toEqual(["rows"]);
});

function throughEdge(find) {
  const cache = { find: vi.fn(find), put: vi.fn() };
  return { cache, files: edgeFiles({ get: async () => new Response("bucket") }, "snapshot/", cache, new ReadCounts()) };
}

test("once the cache has missed the opening, a request only fills it", async () => {
  const { cache, files } = throughEdge(async () => undefined);
  for (const name of [OPENING_FILE, "cells", "rows"]) expect(await files.read(name)).toEqual(encode("bucket"));
  expect([cache.find.mock.calls.length, cache.put.mock.calls.length]).toEqual([1, 3]);
});

test("a cached entry that breaks off is read from the bucket", async () => {
  const { files } = throughEdge(async () => ({ bytes: async () => undefined }));
  expect(await files.read("rows")).toEqual(encode("bucket"));
});
