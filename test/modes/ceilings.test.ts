import { expect, test } from "vitest";
import { checkCeilings, MAX_BODY_BYTES, MAX_ISLAND_BYTES } from "../../src/shared/island/ceilings.ts";
import type { Manifest } from "../../src/shared/snapshot/manifest.ts";
import { captureLimits } from "../../src/workers/refresh/ceilings.ts";
import { compiled, specWith } from "../spec/support.ts";

// Real data can't be made to weigh an exact number of bytes, so the edges are tested on sizes alone.
const spec = specWith({ source: { connection: "inline" } });
const { main } = spec.datasets;
const { view } = compiled({
  ...spec,
  datasets: { small: main, large: { ...main, mode: "rows" }, away: { ...main, mode: "rows", data: "parquet" } },
});

function problemsAt(islandBytes: number, bodyBytes: number) {
  const table = (dataset: string, bytes: number, inFile = true) => ({
    dataset,
    table: dataset,
    inFile,
    rows: 1,
    bytes,
  });
  const datasets = [table("small", 1000), table("large", islandBytes - 1000), table("away", 2 ** 27, false)];
  return checkCeilings(view, { datasets } as Manifest, bodyBytes);
}

test("8 MiB of data and a body of 5 MiB fit, whatever is served beside them", () => {
  expect([MAX_ISLAND_BYTES, MAX_BODY_BYTES]).toEqual([8_388_608, 5_242_880]);
  expect(problemsAt(MAX_ISLAND_BYTES, MAX_BODY_BYTES)).toEqual([]);
});

test("a byte more of either is refused with the size, the limit, the heaviest dataset and a remedy", () => {
  const refusal = (code: string, message: RegExp) => [
    { code, path: "/datasets/large", message: expect.stringMatching(message) },
  ];
  expect(problemsAt(MAX_ISLAND_BYTES + 1, MAX_BODY_BYTES)).toEqual(
    refusal("island_bytes", /8,388,609 bytes.*8,388,608.*"large".*8,387,609.*fewer rows/),
  );
  expect(problemsAt(MAX_ISLAND_BYTES, MAX_BODY_BYTES + 1)).toEqual(
    refusal("body_bytes", /5,242,881 bytes.*5,242,880.*"large".*fewer rows/),
  );
});

test.each(["MAX_PARQUET_ROWS", "MAX_PARQUET_BYTES"])("a %s that is no number is named in the error", (name) => {
  expect(() => captureLimits({ [name]: "1 GB" })).toThrow(`${name} must be a positive number, and is "1 GB"`);
});
