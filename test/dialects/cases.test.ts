import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { gatherEvidence } from "../../src/shared/checks/source-evidence.ts";
import { tryStatement } from "../../src/shared/publish/check/validate.ts";
import { DIALECTS } from "../../src/shared/sources/dialects/all.ts";
import { readRows } from "../../src/shared/sources/read-rows.ts";
import { TooManyRows } from "../../src/shared/sources/source.ts";
import { build } from "../engine/harness.ts";
import { factsOf } from "../lineage/support.ts";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";
import { openAs } from "./support.ts";
import { installVendorFunctions, vendorName } from "./translate.ts";
import { WAREHOUSES } from "./vendors.ts";

const LIMITS = { timeoutMs: 30_000 };
const SETUP = `
  create collation caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
  create table words (id int, word text collate caseless);
  insert into words values (1, 'a'), (2, 'A'), (3, 'a '), (4, e'a\\t'), (5, 'B'), (6, '😀'), (7, e'\\uffff'), (8, ''), (9, null);
  create table moments (id int, instant timestamptz, clock timestamp, written text, flag boolean);
  insert into moments values
    (1, '2026-03-08 04:59:59.9+00', '2026-03-08 23:59:59.120', '2026-03-08T04:30:00Z', true),
    (2, '2026-03-09 03:59:59+00', '2026-03-10 00:00:00', '2026-03-09 00:30:00-04:00', false),
    (3, '2026-03-09 04:00:00+00', '2026-03-10 10:20:30', '2026-03-09 23:00', null),
    (4, '1974-01-07 04:30:00+00', null, '2026-03-09', true),
    (5, null, null, null, null);
  create table hours as select timestamptz '1965-01-01 00:17+00' + n * interval '331 hours' as instant from generate_series(0, 3500) n;
  create table numbers as select n, n % 2 as odd, 2000000000 as big, 1e15 + n / 100.0 as close, repeat('x', 500) || n as long
    from generate_series(1, 5001) n`;

let database: TestDatabase;
beforeAll(async () => {
  database = await createDatabase();
  await installVendorFunctions(database.url);
  await database.sql.unsafe(SETUP);
});
afterAll(() => database?.drop());

async function withSource(dialect, use) {
  const source = await openAs(dialect, database.url);
  return use(source).finally(() => source.close());
}

const select = (dialect, sql) => withSource(dialect, (source) => readRows(source, sql, LIMITS, 10_000));
const validate = (dialect, sql) =>
  withSource(dialect, async (source) => tryStatement(source, await factsOf(source, sql), {}));
const capture = (dialect, main, options = {}) =>
  build(database.url, { main }, { open: (url) => openAs(dialect, url), ...options });
const rowsOf = async ({ ask }, query) => (await ask({ queries: [query] }))[0].rows;

describe.each(WAREHOUSES)("%s", (dialect) => {
  test("times, booleans and days are spelled as PostgreSQL's", async () => {
    const read = (name) => {
      const { carry, day } = DIALECTS[name];
      const columns = Object.entries({ instant: "timestamptz", clock: "timestamp", written: "text" });
      const values = columns.flatMap(([column, type]) => [carry(column, type), day(column, type, "America/New_York")]);
      return select(name, `select ${carry("flag", "boolean")}, ${values} from moments order by id`);
    };
    const expected = await read("postgres");
    expect(expected[0].slice(0, 4)).toEqual([
      "true",
      "2026-03-08T04:59:59.9+00:00",
      "2026-03-07",
      "2026-03-08T23:59:59.12",
    ]);
    expect(await read(dialect)).toEqual(expected);
  });

  test.each([{}, { internerBytes: 0 }])("text goes by code point in a column that ignores case (%o)", async (sizes) => {
    const measures = { words: { agg: "count_distinct", column: "word" }, last: { agg: "max", column: "word" } };
    const dataset = { sql: "select * from words", mode: "lattice", dimensions: { word: { domains: ["a"] } }, measures };
    const built = await capture(dialect, dataset, { sizes });
    expect(await rowsOf(built, { measures: ["words", "last"] })).toEqual([{ words: 8, last: "😀" }]);
    expect(await rowsOf(built, { by: ["word"], measures: ["words"] })).toHaveLength(9);
  });

  test("a lattice of more dimensions than CUBE takes, over a CTE with ORDER BY", async () => {
    const keys = Array.from({ length: 8 }, (_, index) => `d${index}`);
    const built = await capture(dialect, {
      sql: `with few as (select * from numbers where n < 4) select big, ${keys.map((key) => `odd as ${key}`)} from few order by n; -- end`,
      mode: "lattice",
      dimensions: Object.fromEntries(keys.map((key) => [key, { domains: [0, 1] }])),
      measures: { total: { agg: "sum", column: "big" }, mean: { agg: "avg", column: "d0" } },
    });
    expect(await rowsOf(built, { measures: ["total", "mean"] })).toEqual([{ total: 6e9, mean: 2 / 3 }]);
  });

  test("checks get their number from a column with no name, and the newest instant", async () => {
    const checks = [
      { kind: "equals_sql", subject: "total", sql: "with m as (select id from moments) select sum(id) from m;" },
      { kind: "max_age", subject: "day", unit: "hour", count: 1 },
    ];
    const dimensions = [{ key: "day", column: vendorName(dialect, "instant"), type: "timestamptz" }];
    const extract = { dataset: "main", sql: "select * from moments", dimensions, checks };
    const open = () => openAs(dialect, database.url);
    const { answers, faults } = await withSource(dialect, (source) => gatherEvidence(source, open, [extract], LIMITS));
    expect([...faults.values()]).toEqual([]);
    expect([...answers.values()].map(({ value }) => value)).toEqual(["15", "2026-03-09T04:00:00+00:00"]);
  });

  test("validation counts all rows and shows the first", async () => {
    const rows = dialect === "sqlserver" ? 3000 : 5001;
    const sql = `with x as (select n, long from numbers where n <= ${rows})
      select n, long, cast(0.5 as decimal) as half from x order by n`;
    const tried = await validate(dialect, sql);
    expect(tried.row_count).toBe(rows);
    expect(tried.rows).toHaveLength(100);
    expect(Object.values(tried.rows[0])).toEqual([1, `${"x".repeat(500)}1`, 0.5]);
  });
});

test.each(["redshift", "sqlserver"])(
  "%s's keys keep their order when compared as if padded with spaces",
  async (dialect) => {
    const { toKey, carry } = DIALECTS[dialect];
    const rows = await select(dialect, `select id, ${toKey(carry("word", "text"), "text")} from words where id < 9`);
    const padded = ([, key]) => Buffer.from(key.padEnd(10));
    const sorted = rows.sort((a, b) => Buffer.compare(padded(a), padded(b)));
    expect(sorted.map(([id]) => id).join("")).toBe("82514376");
    expect(new Set(rows.map(([, key]) => key.trimEnd())).size).toBe(8);
  },
);

test.each(["America/New_York", "Australia/Lord_Howe", "Pacific/Apia"])(
  "SQL Server's days in %s are PostgreSQL's",
  async (zone) => {
    const days = (name) =>
      select(name, `select ${DIALECTS[name].day("instant", "timestamptz", zone)} from hours order by instant`);
    expect(await days("sqlserver")).toEqual(await days("postgres"));
  },
);

test("SQL Server refuses an instant past the offsets that it was given", async () => {
  const sql = "select cast('2150-07-01T00:00:00Z' as datetimeoffset) as due";
  const dataset = { sql, dimensions: { due: { type: "date" } }, measures: { n: { agg: "count" } } };
  await expect(capture("sqlserver", dataset, { source: { timezone: "Europe/Paris" } })).rejects.toThrow("after 2099");
});

const BY_PARITY = { sql: "select * from numbers", mode: "lattice", dimensions: { odd: { domains: [0, 1] } } };

test("a deviation of large values that lie close together keeps its digits", async () => {
  const built = await capture("sqlserver", { ...BY_PARITY, measures: { spread: { agg: "stddev", column: "close" } } });
  const [{ expected }] = await database.sql`select stddev(close)::float8 as expected from numbers`;
  expect((await rowsOf(built, { measures: ["spread"] }))[0].spread).toBeCloseTo(expected, 9);
});

test("BigQuery's percentiles need rows", async () => {
  const dataset = { ...BY_PARITY, measures: { middle: { agg: "median", column: "n" } } };
  await expect(capture("bigquery", dataset)).rejects.toThrow(/needs_rows.*measures\/middle.*BigQuery.*mode: rows/);
  expect(await rowsOf(await capture("bigquery", { ...dataset, mode: "rows" }), { measures: ["middle"] })).toEqual([
    { middle: 2501 },
  ]);
});

test("SQL Server's 5,000 rows and 2,000,000 bytes bind the file's data, and not served data", async () => {
  const records = (sql, mode, column = "n") =>
    capture("sqlserver", { sql, mode, dimensions: { odd: {} }, measures: { last: { agg: "max", column } } });
  await records("select * from numbers where n > 1", "rows");
  await expect(records("select * from numbers", "rows")).rejects.toMatchObject({ code: "island_rows" });
  await expect(records("select * from numbers where n > 1", "rows", "long")).rejects.toMatchObject({
    code: "island_bytes",
  });
  await records("select * from numbers", "cube");
  expect((await records("select * from numbers", "resolved", "long")).manifest.datasets[0].rows).toBe(5001);
});

test("they bind validation too, to the row and to the byte", async () => {
  expect((await validate("sqlserver", "select n from numbers where n > 1")).row_count).toBe(5000);
  await expect(validate("sqlserver", "select n from numbers")).rejects.toMatchObject({
    status: 422,
    code: "island_rows",
    message: expect.stringMatching(/5,001 rows.*at most 5,000 from SQL Server.*dry run/),
  });
  // 5,000 rows of 400 bytes, two for each letter.
  const text = "replace(left(long, 200), 'x', 'é')";
  const sized = (extra) => `select ${text} + case when n = 5001 then '${extra}' else '' end t from numbers where n > 1`;
  expect((await validate("sqlserver", sized(""))).rows[0]).toEqual({ t: "é".repeat(200) });
  await expect(validate("sqlserver", sized("!"))).rejects.toMatchObject({
    status: 422,
    code: "island_bytes",
    message: expect.stringContaining("at most 2,000,000 from SQL Server"),
  });
});

test("a source that counts its rows first is told the limit, and its refusal is the usual one", async () => {
  const open = async (url) => {
    const source = await openAs("snowflake", url);
    async function* read(sql, limits) {
      const [[rows]] = await readRows(source, `select count(*) from (${sql}) as counted`, LIMITS, 1);
      if (Number(rows) <= limits.maxRows) return yield* source.read(sql, limits);
      throw new TooManyRows();
    }
    return { ...source, read };
  };
  const dataset = { sql: "select * from numbers", dimensions: { odd: {} }, measures: { records: { agg: "count" } } };
  const { recapture } = await capture("snowflake", dataset, { open, capture: { maxRows: 5001 } });
  await expect(recapture({ maxRows: 5000 })).rejects.toMatchObject({ code: "parquet_rows" });
});
