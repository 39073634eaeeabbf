import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import fc from "fast-check";
import { deltaBinaryUnpack } from "hyparquet/src/delta.js";
import { ByteWriter } from "hyparquet-writer";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { packDeltas, READ_AHEAD, unpackDeltas } from "../../src/shared/parquet/delta.ts";
import { memberWarnings } from "../../src/shared/snapshot/member-warnings.ts";
import { SIZES } from "../../src/shared/snapshot/writer/sizes.ts";
import { memorySink } from "../support/memory-sink.ts";
import { createDatabase } from "../support/postgres.ts";
import { build } from "./harness.ts";

let database;
beforeAll(async () => {
  database = await createDatabase();
  await database.sql`create table orders as
    select date '2026-01-01' + n % 90 as day, (array['eu', 'us', null])[n % 3 + 1] as region, 'user' || n % 700 as who,
      case when n % 11 > 0 then (n * 7919 % 100000 - 500) * 0.01 end as amount, nullif(n % 13, 0) / 8.0::float8 as weight
    from generate_series(1, 20000) as n`;
});
afterAll(() => database.drop());

const main = {
  sql: "select * from orders",
  dimensions: { day: {}, region: {} },
  measures: { amount: { agg: "sum" }, weight: { agg: "max" }, people: { agg: "count_distinct", column: "who" } },
};

test.each([0, 1000])(
  "DuckDB finds PostgreSQL's figures in the files, with a leeway of %d for plain ids",
  async (leeway) => {
    const sizes = { chunkRows: 3000, pageRows: 701, plainIdsFromBytes: 0, plainIdsLeeway: leeway };
    const { manifest, sink, ask: askEngine } = await build(database.url, { main }, { sizes });
    const { rowTable, cellTable, ids } = manifest.datasets[0];
    const plain = rowTable.groups[0].chunks.filter((chunk) => chunk.dictionaryBytes);
    expect(plain).toHaveLength(leeway > 0 ? ids.length : 0);
    const folder = await mkdtemp(join(tmpdir(), "islet-parquet-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    const tables = { rows: rowTable, cells: cellTable, regions: ids[1].dictionary };
    const options = { autoinstall_known_extensions: "false", autoload_known_extensions: "false" };
    const duck = await (await DuckDBInstance.create(":memory:", options)).connect();
    for (const [name, { file }] of Object.entries(tables)) {
      await writeFile(join(folder, name), await sink.read(file));
      await duck.run(`create view "${name}" as from read_parquet('${join(folder, name)}', file_row_number = true)`);
    }
    const ask = async (table, figures) => {
      const from = `"${table}" t left join regions m on m.file_row_number = t.region`;
      return (await duck.runAndReadAll(`select m.region, ${figures} from ${from} group by 1 order by 1`)).getRows();
    };
    const expected = await database.sql`select region, count(*)::int, (sum(amount) * 100)::float8, max(weight),
    count(amount)::int, count(distinct who)::int from orders group by 1 order by 1`.values();

    expect(
      await ask(
        "rows",
        `count(*)::int, sum("value:amount")::double, max("value:weight"), count("value:amount")::int, count(distinct "id:who")::int`,
      ),
    ).toEqual([...expected]);
    expect(
      await ask("cells", `sum("count(*)")::int, sum("sum(value:amount)")::double, max("max(value:weight)")`),
    ).toEqual(expected.map((row) => row.slice(0, 4)));
    const [{ rows }] = await askEngine({ queries: [{ by: ["region"], measures: ["people"] }] });
    expect(rows.map(({ people }) => people)).toEqual(expected.map((row) => row[5]));
  },
);

test("a column that is only counted leaves no values in the files, and the spool is removed", async () => {
  const sink = memorySink();
  const put = vi.spyOn(sink, "put");
  const create = vi.spyOn(sink, "create");
  await build(database.url, { main }, { sink, sizes: { chunkRows: 3000, spoolFileBytes: 1 } });
  const spooled = put.mock.calls.map(([name]) => name).filter((name) => name.includes("spool"));
  expect(spooled).toHaveLength(7);
  for (const name of spooled) await expect(sink.read(name)).rejects.toMatchObject({ status: 410 });
  for (const [name] of create.mock.calls) expect(Buffer.from(await sink.read(name)).includes("user")).toBe(false);
});

test("plain ids don't take a table past its ceiling of bytes", async () => {
  const sizes = { ...SIZES, plainIdsFromBytes: 0, plainIdsLeeway: 1000 };
  const { manifest, recapture } = await build(database.url, { main });
  const { bytes } = manifest.datasets[0];
  expect((await recapture({ sizes })).datasets[0].bytes).toBeGreaterThan(bytes);
  expect((await recapture({ sizes, maxBytes: bytes })).datasets[0].bytes).toBeLessThanOrEqual(bytes);
});

test("nor one that outgrows its spool", async () => {
  // One long fraction widens every amount, but only once the last row is in.
  const sql = `select n * n % 61 as kind, case when n = 1 then 0.00000001 else n * n % 7 * 0.12345 end as amount,
    n::float8 as weight from generate_series(1, 20000) n`;
  const measures = { amount: { agg: "sum" }, weight: { agg: "sum" } };
  const sizes = { ...SIZES, maxCells: 0, plainIdsLeeway: 1000 };
  const { manifest, recapture } = await build(
    database.url,
    { main: { sql, dimensions: { kind: {} }, measures } },
    { sizes },
  );
  const maxBytes = manifest.datasets[0].bytes;
  const plain = { sizes: { ...sizes, plainIdsFromBytes: 0 } };
  expect((await recapture(plain)).datasets[0].bytes).toBeGreaterThan(maxBytes);
  expect(await recapture({ ...plain, maxBytes })).toEqual(manifest);
  await expect(recapture({ ...plain, maxBytes: maxBytes - 1 })).rejects.toMatchObject({ code: "parquet_bytes" });
});

test("data in the file has no plain ids, however large its spool", async () => {
  const { manifest, recapture } = await build(database.url, { main: { ...main, mode: "rows" } });
  expect(manifest.datasets[0].inFile).toBe(true);
  expect(await recapture({ sizes: { ...SIZES, plainIdsFromBytes: 0, plainIdsLeeway: 1000 } })).toEqual(manifest);
});

test("a sum of doubles that overflows both ways is withheld, and not left out", async () => {
  const sql = `select * from (values ('a', 1e308::float8), ('a', -1e308), ('a', 1e308), ('a', -1e308), ('a', 5), ('b', 2)) t(kind, x)`;
  const { ask } = await build(database.url, {
    main: { sql, dimensions: { kind: {} }, measures: { x: { agg: "sum" } } },
  });
  const [{ rows, unavailable }] = await ask({ queries: [{ measures: ["x"] }] });
  expect([rows, unavailable]).toEqual([
    [{ x: null }],
    [{ measure: "x", reason: "The figure is too large for a double." }],
  ]);
});

test("so is an Other that takes in such a sum", async () => {
  const sql = `select * from (values ('a', 1, 1::float8), ('b', 1, 2), ('c', 1, 1e308), ('c', 1, 1e308), ('c', 2, -1e308),
    ('c', 2, -1e308), ('c', 2, 5)) t(kind, side, x)`;
  const main = { sql, dimensions: { kind: {}, side: {} }, measures: { x: { agg: "sum" } } };
  const { ask } = await build(database.url, { main });
  const [{ unavailable }] = await ask({ queries: [{ by: ["kind"], measures: ["x"], limit: 1, other: true }] });
  expect(unavailable).toEqual([{ measure: "x", reason: "The figure is too large for a double." }]);
});

test("each ceiling holds at its limit and fails one past it", async () => {
  const { manifest, recapture } = await build(database.url, { main }, { capture: { maxRows: 20_000 } });
  const { bytes } = manifest.datasets[0];
  await expect(recapture({ maxRows: 19_999 })).rejects.toMatchObject({ code: "parquet_rows" });
  await expect(recapture({ maxBytes: 1000 })).rejects.toMatchObject({ code: "parquet_bytes" });
  expect((await recapture({ maxBytes: bytes })).datasets[0].bytes).toBe(bytes);
  await expect(recapture({ maxBytes: bytes - 1 })).rejects.toMatchObject({ code: "parquet_bytes" });
});

test("a sample says whether rows were left out", async () => {
  const { recapture } = await build(database.url, { main });
  expect((await recapture({ sampleRows: 19_999 })).datasets).toMatchObject([{ rows: 19_999, sampled: true }]);
  expect((await recapture({ sampleRows: 20_000 })).datasets).toMatchObject([{ rows: 20_000, sampled: false }]);
});

test("a column that has changed its type or gone fails the capture", async () => {
  await database.sql`create table drift as select date '2026-01-01' as day`;
  const drift = { sql: "select * from drift", dimensions: { day: {} }, measures: { n: { agg: "count" } } };
  const { recapture } = await build(database.url, { drift });
  await database.sql`alter table drift alter day type timestamptz`;
  await expect(recapture()).rejects.toThrow(/"day" has changed its type/);
  await database.sql`alter table drift rename day to at`;
  await expect(recapture()).rejects.toThrow(/"day" is no longer/);
});

test("the source numbers a column with too many values, and the next capture starts out that way", async () => {
  const { manifest, recapture } = await build(
    database.url,
    { main },
    { sizes: { chunkRows: 100, internerBytes: 210_000 } },
  );
  expect(manifest.datasets[0].ids.filter((ids) => ids.numberedBySource).map(({ name }) => name)).toEqual(["id:who"]);
  const again = await recapture({ previous: manifest, sizes: undefined });
  expect(again.datasets[0].ids.filter((ids) => ids.numberedBySource).map(({ name }) => name)).toEqual(["id:who"]);
});

test("members outside domains and dates past buckets are kept, with a warning", async () => {
  const dimensions = { day: { type: "date", buckets: 89 }, region: { domains: ["us"] } };
  const { view, snapshot, ask } = await build(database.url, { main: { ...main, dimensions } });
  expect(await memberWarnings(view, snapshot)).toMatchObject([
    { code: "past_buckets", message: expect.stringContaining("90 dates") },
    { code: "outside_domains", message: expect.stringContaining('"eu"') },
  ]);
  const [{ rows }] = await ask({ queries: [{ by: ["region"] }] });
  expect(rows).toEqual([{ region: "us" }, { region: "eu" }, { region: null }]);
});

test("deltas of every width decode to what was encoded, here and in the library", () => {
  const ofWidth = (width) =>
    fc.int32Array({ min: -(2 ** (width - 1)), max: 2 ** (width - 1) - 1, maxLength: 700, size: "max" });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 32 }).chain(ofWidth), (values) => {
      const packed = new ByteWriter();
      packDeltas(packed, values);
      packed.appendBytes(new Uint8Array(READ_AHEAD));
      const out = new Int32Array(values.length);
      expect(unpackDeltas(new DataView(packed.getBuffer()), 0, out)).toBe(values.length);
      expect(out).toEqual(values);
      deltaBinaryUnpack({ view: new DataView(packed.getBuffer()), offset: 0 }, values.length, out.fill(0));
      expect(out).toEqual(values);
    }),
    { seed: 1, numRuns: 500 },
  );
});
