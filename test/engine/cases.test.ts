import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ScanQueue } from "../../src/shared/engine/scan-queue.ts";
import { createDatabase } from "../support/postgres.ts";
import { build } from "./harness.ts";

let database;
beforeAll(async () => {
  database = await createDatabase();
});
afterAll(() => database.drop());

const rowsOf = (columns, values) => `select * from (values ${values}) as t(${columns})`;
const count = { n: { agg: "count" } };

async function asker(sql, dimensions, measures, options) {
  const { ask } = await build(database.url, { main: { sql, dimensions, measures } }, options);
  return async (query = {}, filters = {}) =>
    (await ask({ filters, queries: [{ measures: Object.keys(measures), ...query }] }))[0];
}

describe("figures are worked out again, never added up", () => {
  test("a total of distinct counts, and Other", async () => {
    const sql = rowsOf("g, who", "('x','a'), ('x','b'), ('x','c'), ('y','a'), ('y','b'), ('z','b')");
    const ask = await asker(sql, { g: {} }, { people: { agg: "count_distinct", column: "who" } });
    expect((await ask()).rows).toEqual([{ people: 3 }]);
    expect(await ask({ by: ["g"], sort: "people:desc", limit: 1, other: true })).toEqual({
      rows: [{ g: "x", people: 3 }],
      total_rows: 3,
      other: { people: 2 },
    });
  });

  test("a total of a ratio, and division by zero", async () => {
    const sql = rowsOf("g, a, b", "('p',1,2), ('q',9,10), ('r',5,0), ('s',0,0), ('t',0,5)");
    const ask = await asker(
      sql,
      { g: {} },
      { a: { agg: "sum" }, b: { agg: "sum" }, rate: { ratio: { num: "a", den: "b" } } },
    );
    expect((await ask({}, { g: { in: ["p", "q"] } })).rows[0].rate).toBe(10 / 12);
    expect((await ask({ by: ["g"] }, { g: { from: "r" } })).rows.map((row) => row.rate)).toEqual([null, null, 0]);
  });

  test("an average at a coarser grain", async () => {
    const sql = rowsOf("day, v", "(date '2026-01-01',1000), ('2026-01-01',853), ('2026-01-02',700)");
    const ask = await asker(sql, { day: {} }, { v: { agg: "avg" } });
    expect((await ask({ by: ["day:month"] })).rows).toEqual([{ day: "2026-01-01", v: 851 }]);
  });
});

describe("days", () => {
  const daysOf = async (value, source, grain = "day") => {
    const ask = await asker(`select ${value} as day`, { day: { type: "date" } }, count, { source });
    return (await ask({ by: [`day:${grain}`] })).rows.map((row) => row.day);
  };

  test.each([
    ["timestamptz '2026-06-01T23:30Z'", "Europe/London", "2026-06-02"],
    ["timestamptz '2026-01-01T03:00Z'", "America/New_York", "2025-12-31"],
    ["date_trunc('month', date '2026-06-15')", "America/New_York", "2026-06-01"],
    ["(timestamptz '2026-06-16T02:00Z')::date", "America/New_York", "2026-06-15"],
    ["timestamp '2026-06-01 23:30'", "Europe/London", "2026-06-01"],
    ["'2026-06-01T23:30:00Z'::text", "Europe/London", "2026-06-02"],
    ["'2026-06-01 23:30:00'::text", "Europe/London", "2026-06-01"],
    ["'2026-06-01'::text", "Pacific/Honolulu", "2026-06-01"],
  ])("%s in %s falls on %s", async (value, timezone, day) => {
    expect(await daysOf(value, { timezone })).toEqual([day]);
  });

  test("a week starts on the day that the spec names", async () => {
    expect(await daysOf("date '2022-09-11'", {}, "week")).toEqual(["2022-09-05"]);
    expect(await daysOf("date '2022-09-11'", { week_start: "sunday" }, "week")).toEqual(["2022-09-11"]);
  });

  test.each(["'01/02/2026'::text", "'2026-02-30'::text", "''::text", "date 'infinity'", "date '0044-03-15 BC'"])(
    "%s is refused, with the column's name",
    async (value) => {
      await expect(daysOf(value)).rejects.toMatchObject({
        code: "bad_value",
        message: expect.stringContaining('"day"'),
      });
    },
  );

  test("the latest of some timestamps is found by time", async () => {
    const sql = rowsOf(
      "g, at",
      "(1, timestamptz '2026-01-01 10:00Z'), (1, '2026-01-01 10:00:00.5Z'), (1, '2026-01-01 11:00+02')",
    );
    const ask = await asker(
      sql,
      { g: {} },
      { last: { agg: "max", column: "at" }, first: { agg: "min", column: "at" } },
    );
    expect((await ask()).rows).toEqual([{ last: "2026-01-01T10:00:00.5+00:00", first: "2026-01-01T09:00:00+00:00" }]);
  });
});

describe("members", () => {
  test('NULL, "" and "null" are three, and excluding one keeps NULL', async () => {
    const ask = await asker(rowsOf("g", "(null), (''), ('null')"), { g: {} }, count);
    expect((await ask({ by: ["g"] })).rows.map((row) => row.g)).toEqual(["", "null", null]);
    expect((await ask({}, { g: { not_in: ["null"] } })).rows).toEqual([{ n: 2 }]);
    expect((await ask({}, { g: { in: [null] } })).rows).toEqual([{ n: 1 }]);
  });

  test("an aggregate that would compare an enum or citext unlike PostgreSQL is refused", async () => {
    await database.sql`create type level as enum ('low', 'high')`;
    await database.sql`create extension citext`;
    const sql = "select 1 as g, 'low'::level as level, 'Ann'::citext as name";
    const ask = (agg, column) => asker(sql, { g: {} }, { figure: { agg, column } });
    await expect(ask("max", "level")).rejects.toThrow(/order of its own/);
    await expect(ask("count_distinct", "name")).rejects.toThrow(/lower\(name\)/);
    expect((await (await ask("count_distinct", "level"))()).rows).toEqual([{ figure: 1 }]);
  });

  test("a search ignores letter case", async () => {
    const ask = await asker(rowsOf("g", "('ÉCOLE'), ('Straße'), ('ΟΔΟΣ'), (null)"), { g: {} }, count);
    const found = async (contains) => (await ask({ by: ["g"] }, { g: { contains } })).rows.map((row) => row.g);
    expect([await found("éc"), await found("STRASS"), await found("οσ")]).toEqual([["ÉCOLE"], ["Straße"], ["ΟΔΟΣ"]]);
  });

  test("a top 5 reads only the long texts that it shows", async () => {
    const sql = "select n as k, repeat(md5(n::text), 40) as note from generate_series(1, 30000) as n";
    const ask = await asker(sql, { k: {} }, { note: { agg: "max" } });
    const [{ note }] = await database.sql`select repeat(md5('1'), 40) as note`;
    expect((await ask({ by: ["k"], limit: 5 })).rows[0]).toEqual({ k: 1, note });
  });

  test("text longer than 64 KB is a member like any other", async () => {
    const ask = await asker(
      "select repeat('x', 70000) || n % 2 as g from generate_series(1, 3) as n",
      { g: {} },
      count,
    );
    expect((await ask({ by: ["g"] })).rows.map(({ g, n }) => [g.length, g.at(-1), n])).toEqual([
      [70_001, "0", 1],
      [70_001, "1", 2],
    ]);
  });
});

describe("numbers", () => {
  const all = (column) =>
    Object.fromEntries(["sum", "count_distinct", "max", "variance"].map((agg) => [agg, { agg, column }]));

  test("large integers keep every digit", async () => {
    const ask = await asker(rowsOf("v", "(9007199254740992), (9007199254740993)"), { v: {} }, all("v"));
    expect((await ask()).rows).toEqual([
      { sum: "18014398509481985", count_distinct: 2, max: "9007199254740993", variance: 0.5 },
    ]);
    expect((await ask({}, { v: { in: ["9007199254740993"] } })).rows[0].sum).toBe("9007199254740993");
  });

  test("decimals are exact, and equal whatever their scale", async () => {
    const ask = await asker(
      rowsOf("g, v", "(1,0.10), (1,0.20), (2,1.0), (2,1.00), (2,2), (2,null)"),
      { g: {}, v: {} },
      all("v"),
    );
    expect((await ask({ by: ["g"] })).rows).toMatchObject([{ sum: 0.3 }, { count_distinct: 2 }]);
    expect((await ask({}, { v: { in: ["1.000"] } })).rows[0].sum).toBe(2);
  });

  test("a formula divides by exactly zero, not by rounding noise", async () => {
    const sums = { a: { agg: "sum" }, b: { agg: "sum" }, c: { agg: "sum" } };
    const formulas = { rest: { formula: "a - b" }, share: { formula: "a / (a - b - c)" } };
    const ask = await asker("select 1 as g, 0.3 as a, 0.1 as b, 0.2 as c", { g: {} }, { ...sums, ...formulas });
    expect((await ask()).rows).toMatchObject([{ rest: 0.2, share: null }]);
  });

  test.each([
    ["'NaN'::numeric", "sum"],
    ["'Infinity'::numeric", "count_distinct"],
    ["'-Infinity'::float8", "max"],
    ["'NaN'::float8", "mode"],
    ["1e200", "sum"],
  ])("%s under %s fails the capture and names the column", async (value, agg) => {
    await expect(asker(`select 1 as g, ${value} as price`, { g: {} }, { price: { agg } })).rejects.toMatchObject({
      code: "bad_value",
      problems: [{ path: "/datasets/main/sql", message: expect.stringContaining('"price"') }],
    });
  });

  test("a sum of doubles that overflows is unavailable", async () => {
    const ask = await asker(rowsOf("g, v", "(1, 1e308::float8), (2, 1e308)"), { g: {} }, { v: { agg: "sum" } });
    expect(await ask()).toMatchObject({ rows: [{ v: null }], unavailable: [{ measure: "v" }] });
  });

  test("the median of doubles at the edges of their range, in little memory", async () => {
    const sql = `select 1 as g, (array[-1.7e308, -5e-324, -5e-324, -5e-324, 0, 5e-324, 1.7e308]::float8[])[n % 7 + 1] as v
      from generate_series(0, 699) as n`;
    const { ask } = await build(database.url, {
      main: { sql, dimensions: { g: {} }, measures: { v: { agg: "median" } } },
    });
    const [{ rows }] = await ask({ queries: [{ measures: ["v"] }] }, { scans: new ScanQueue({ stepBytes: 64 }) });
    expect(rows).toEqual([{ v: -5e-324 }]);
  });
});

test.each([
  "select 'a;b' as g; -- done",
  "select 'a;b' as g /* a /* nested ; */ comment */ ;; /* more */",
  "select $x$a;b$x$ as g -- it's ; here",
  "select E'a;b' || replace(E'\\'--', E'\\'--', '') as g;",
  'select "--;" as g from (select \'a;b\' as "--;") as t;\n',
])("a statement may end in semicolons and comments: %s", async (sql) => {
  const ask = await asker(sql, { g: {} }, count);
  expect((await ask({ by: ["g"] })).rows).toEqual([{ g: "a;b", n: 1 }]);
});

describe("stocks", () => {
  const sql = rowsOf(
    "day, region, balance",
    "(date '2026-01-01','eu',10), ('2026-01-01','us',20), ('2026-01-31','eu',15), ('2026-01-31','us',25), ('2026-02-28','us',7), (null,'us',99)",
  );
  const balance = { agg: "sum", stock: true };

  test("a level is read at its latest period, which other filters and groups don't move", async () => {
    const ask = await asker(sql, { day: {}, region: {} }, { balance });
    const periods = [{ measure: "balance", dimension: "day", period: "2026-02-28" }];
    expect(await ask()).toEqual({ rows: [{ balance: 7 }], total_rows: 1, periods });
    expect((await ask({ by: ["day:month"] })).rows.map((row) => row.balance)).toEqual([40, 7, null]);
    expect((await ask({ by: ["region"] })).rows.map((row) => row.balance)).toEqual([null, 7]);
    expect((await ask({}, { day: { to: "2026-02-27" }, region: { in: ["eu"] } })).rows).toEqual([{ balance: 15 }]);
  });

  test.each([
    [["jan", "feb", "mar", "apr"], "apr"],
    [["2026-04", "2026-03", "2026-02"], "2026-04"],
    [["9", "10", "11"], "11"],
    [[2026, 2025], 2026],
  ])("of the periods %j the latest is %s", async (domains, period) => {
    const months = rowsOf(
      "month, balance",
      domains.map((each) => `(${typeof each === "string" ? `'${each}'` : each}, 1)`).join(),
    );
    const ask = await asker(months, { month: { domains } }, { balance: { ...balance, period: "month" } });
    expect((await ask()).periods).toMatchObject([{ period }]);
  });

  test("with no period to read, only a figure that rolls nothing up is given", async () => {
    const ask = await asker(sql, { region: {} }, { balance });
    expect(await ask()).toMatchObject({ rows: [{ balance: null }], unavailable: [{ measure: "balance" }] });
    expect((await ask({}, { region: { in: ["eu"] } })).rows).toEqual([{ balance: 25 }]);
  });

  test("a day of several instants is no period, unless the author names it", async () => {
    const hourly = rowsOf("at, balance", "(timestamp '2026-01-01 08:00', 10), ('2026-01-01 09:00', 11)");
    expect(await (await asker(hourly, { at: {} }, { balance }))()).toMatchObject({
      rows: [{ balance: null }],
      unavailable: [{}],
    });
    expect((await (await asker(hourly, { at: {} }, { balance: { ...balance, period: "at" } }))()).rows).toEqual([
      { balance: 21 },
    ]);
  });
});
