import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { readDouble } from "../../src/shared/snapshot/writer/read-double.ts";
import { memorySink } from "../support/memory-sink.ts";
import { createDatabase } from "../support/postgres.ts";
import { build } from "./harness.ts";

let database;
beforeAll(async () => {
  database = await createDatabase();
});
afterAll(() => database.drop());

test.each([
  ["keys in no order", "5000000000 + n * 7919 % 60013"],
  ["keys that lie far apart", "n % 900 * 1000003::bigint"],
  [
    "whole numbers in several spellings, among others",
    `(array[n % 500, n % 700 * 1.00, -(n % 30), n % 40 * 0.25, 1e15 + n % 9, 1e20 + n % 9, 65535 + n % 2, null])[n % 997 % 8 + 1]`,
  ],
])("%s are counted exactly, with no help from the source", async (_, key) => {
  const sql = `select n % 7 as lot, ${key} as key from generate_series(1, 60000) as n`;
  const main = { sql, dimensions: { lot: {} }, measures: { keys: { agg: "count_distinct", column: "key" } } };
  // Too little for 60,000 values as text, and for the bits of 900 that lie apart.
  const { manifest, ask } = await build(database.url, { main }, { sizes: { chunkRows: 500, internerBytes: 300_000 } });
  const [total] = await database.sql.unsafe(`select count(distinct key)::int as keys from (${sql}) as t`);
  const lots = await database.sql.unsafe(`select lot, count(distinct key)::int as keys from (${sql}) as t group by 1`);

  expect(manifest.datasets[0].ids[1]).toMatchObject({ size: total.keys, numberedBySource: false });
  const answers = await ask({ queries: [{ measures: ["keys"] }, { by: ["lot"], measures: ["keys"] }] });
  expect(answers[0].rows).toEqual([total]);
  expect(answers[1].rows).toEqual(lots.toSorted((left, right) => left.lot - right.lot));
});

test.each([
  ["never reaches the sink while it is small", 20_000, false],
  ["goes to the sink whole once it is not, and is removed", 3000, true],
])("the spool %s", async (_, spoolFileBytes, isSent) => {
  const sql = "select n % 7 as lot, n * 7919 % 60013 as amount from generate_series(1, 30000) as n";
  const main = { sql, dimensions: { lot: {} }, measures: { amount: { agg: "sum" } } };
  const sink = memorySink();
  const put = vi.spyOn(sink, "put");
  const { ask } = await build(database.url, { main }, { sink, sizes: { chunkRows: 500, spoolFileBytes } });
  const spooled = put.mock.calls.map(([name]) => name).filter((name) => name.includes("spool"));

  expect(spooled.some((name) => name.endsWith("spool-0"))).toBe(isSent);
  for (const name of spooled) await expect(sink.read(name)).rejects.toMatchObject({ status: 410 });
  const [{ rows }] = await ask({ queries: [{ by: ["lot"], measures: ["amount"] }] });
  const sums = `select lot, sum(amount)::float8 as amount from (${sql}) as t group by 1 order by 1`;
  expect(rows).toEqual([...(await database.sql.unsafe(sums))]);
});

test("a double is read as Number reads it, to the last bit", () => {
  const pointed = fc
    .tuple(fc.bigInt({ min: 1n, max: 10n ** 20n }), fc.nat(24))
    .map(([units, scale]) => [`${units}`.padStart(scale + 1, "0"), scale])
    .map(([digits, scale]) => (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits));
  // Half way between two doubles, and next to it.
  const ties = fc
    .tuple(fc.bigInt({ min: 2n ** 52n, max: 2n ** 53n }), fc.constantFrom("499", "5", "50", "501"))
    .map(([whole, fraction]) => `${whole}.${fraction}`);
  const shortest = fc.tuple(fc.nat(), fc.integer({ min: -9, max: 15 })).map(([n, power]) => Math.sqrt(n) * 10 ** power);
  const odd = fc.constantFrom("NaN", "Infinity", "-Infinity", ".", "-", "1.2.3", ".5", "1.0E10", "9007199254740993");
  const texts = fc.oneof(pointed, ties, shortest, fc.double(), odd).map(String);
  for (const text of fc.sample(texts, 50_000).flatMap((each) => [each, `-${each}`])) {
    const bytes = Buffer.from(`7${text}7`);
    const value = readDouble(bytes, 1, bytes.length - 1);
    if (value !== Number(text)) expect(value, text).toBe(Number(text));
  }
});
