import { describe, expect, test } from "vitest";
import { BEYOND_CUBE, codes, MODES, specOf, useWarehouse } from "./support.ts";

const warehouse = useWarehouse(`
  create table orders as select * from (values (1, 'eu', 10), (2, 'eu', 20), (3, 'us', 30)) as v(id, region, amount);
  create table items as select * from (values (1, 'pen'), (1, 'ink'), (2, 'pen'), (3, 'pen')) as v(order_id, product);
  create table subscribers as
    select month, customer_id, case when customer_id % 2 = 0 then 'eu' else 'us' end as region
    from (values (date '2026-01-01', 1, 1500), ('2026-02-01', 390, 2000)) as v(month, lowest, highest),
      generate_series(lowest, highest) as customer_id`);

const rowsOf = (columns, values) => `select * from (values ${values}) as t(${columns})`;
const members = (...domains) => ({ domains });
const DAYS = { type: "date", buckets: 40 };
const COUNT = { n: { agg: "count" } };
const column = (rows, key) => rows.map((row) => row[key]);

/** A lattice has a cell for one member or all, and says so for anything between. */
function expectExact(mode, result, row, measure, value) {
  if (mode !== "lattice") return expect(row[measure]).toBe(value);
  expect(row[measure]).toBeNull();
  expect(result.unavailable).toMatchObject([{ measure }]);
}

/** Lands the datasets as one dashboard when the first test asks, and gives a way to query one of them. */
function landed(mode, datasets, options) {
  let dashboard;
  return async (dataset, query = {}, filters = {}) => {
    dashboard ??= warehouse.land(specOf(mode, datasets, options));
    const measures = Object.keys(datasets[dataset].measures);
    return (await dashboard).result({ dataset, measures, ...query }, filters);
  };
}

describe.each(MODES)("%s", (mode) => {
  const ask = landed(
    mode,
    {
      rates: {
        sql: rowsOf("g, a, b", "('p',1,2), ('q',9,10), ('r',5,0), ('s',0,0), ('t',0,5)"),
        dimensions: { g: members("p", "q", "r", "s", "t") },
        measures: { a: { agg: "sum" }, b: { agg: "sum" }, rate: { ratio: { num: "a", den: "b" } } },
      },
      balances: {
        sql: rowsOf("day, v", "(date '2026-01-01',10), ('2026-01-01',20), ('2026-01-31',15), ('2026-01-31',25)"),
        dimensions: { day: DAYS },
        measures: { balance: { agg: "sum", column: "v", stock: true } },
      },
      instants: { sql: "select timestamptz '2026-06-01T23:30Z' as day", dimensions: { day: DAYS }, measures: COUNT },
      sunday: { sql: "select date '2022-09-11' as day", dimensions: { day: DAYS }, measures: COUNT },
      gaps: { sql: rowsOf("g", "('a'), ('b'), (null)"), dimensions: { g: members("a", "b") }, measures: COUNT },
      blanks: { sql: rowsOf("g", "(null), (''), ('null')"), dimensions: { g: members("", "null") }, measures: COUNT },
      large: {
        sql: rowsOf("g, v", "('a', 9007199254740992), ('b', 9007199254740993)"),
        dimensions: { g: members("a", "b") },
        measures: { v: { agg: "sum" } },
      },
      cents: {
        sql: rowsOf("g, v", "('a', 0.10), ('b', 0.20)"),
        dimensions: { g: members("a", "b") },
        measures: { v: { agg: "sum" } },
      },
    },
    { source: { timezone: "Europe/London" } },
  );
  const rows = async (...question) => (await ask(...question)).rows;

  test("the total of a ratio is a ratio of totals", async () => {
    expect(await rows("rates", {}, { g: { in: ["p", "q"] } })).toMatchObject([{ rate: 10 / 12 }]);
  });

  test("a division by zero is null", async () => {
    expect(column(await rows("rates", { by: ["g"] }), "rate").slice(2)).toEqual([null, null, 0]);
  });

  test("a month's balance is its last", async () => {
    expect(await rows("balances", { by: ["day:month"] })).toEqual([{ day: "2026-01-01", balance: 40 }]);
  });

  test("an instant falls on its day in the dashboard's zone", async () => {
    expect(await rows("instants", { by: ["day"] })).toEqual([{ day: "2026-06-02", n: 1 }]);
  });

  test("a week starts on Monday", async () => {
    expect(await rows("sunday", { by: ["day:week"] })).toEqual([{ day: "2022-09-05", n: 1 }]);
  });

  test("excluding a member keeps NULL", async () => {
    expect(await rows("gaps", {}, { g: { not_in: ["a"] } })).toEqual([{ n: 2 }]);
  });

  test('NULL, "" and "null" are three members', async () => {
    expect(await rows("blanks", { by: ["g"] })).toEqual(["", "null", null].map((g) => ({ g, n: 1 })));
    expect(await rows("blanks", {}, { g: { in: [null] } })).toEqual([{ n: 1 }]);
  });

  test("sums keep every digit", async () => {
    expect(await rows("large")).toEqual([{ v: "18014398509481985" }]);
    expect(await rows("cents")).toEqual([{ v: 0.3 }]);
  });

  const askInNewYork = landed(
    mode,
    {
      sunday: { sql: "select date '2022-09-11' as day", dimensions: { day: DAYS }, measures: COUNT },
      spring: {
        sql: rowsOf("day", "(timestamptz '2026-03-07 23:30-05'), ('2026-03-15 00:30-04')"),
        dimensions: { day: DAYS },
        measures: COUNT,
      },
    },
    { source: { timezone: "America/New_York", week_start: "sunday" } },
  );

  test("a week starts on Sunday where the spec says so", async () => {
    expect((await askInNewYork("sunday", { by: ["day:week"] })).rows).toEqual([{ day: "2022-09-11", n: 1 }]);
  });

  test("the week of a clock change stays empty", async () => {
    expect(column((await askInNewYork("spring", { by: ["day:week"] })).rows, "day")).toEqual([
      "2026-03-01",
      "2026-03-15",
    ]);
    expect((await askInNewYork("spring", {}, { "day:week": { in: ["2026-03-08"] } })).rows).toEqual([{ n: 0 }]);
  });

  test("a count over a join that repeats its rows is refused", async () => {
    const sql = "select o.region from orders o join items i on i.order_id = o.id";
    const main = { sql, dimensions: { region: members("eu", "us") }, measures: COUNT };
    expect(codes(await warehouse.refused(specOf(mode, { main })))).toEqual(["fan_out"]);
  });

  test("an average of sums is refused", async () => {
    const sql = "select region, sum(amount) as amount from orders group by region";
    const main = { sql, dimensions: { region: members("eu", "us") }, measures: { amount: { agg: "avg" } } };
    expect(codes(await warehouse.refused(specOf(mode, { main })))).toContain("non_additive");
  });

  test("overlapping refreshes count each row once, and no filter state keeps old figures", async () => {
    const table = `visits_${mode}`;
    await warehouse.sql(`create table ${table} as ${rowsOf("region", "('eu'), ('us')")}`);
    const main = { sql: `select region from ${table}`, dimensions: { region: members("eu", "us") }, measures: COUNT };
    const dashboard = await warehouse.land(specOf(mode, { main }));
    const states = [{}, { region: { not_in: ["us"] } }, { region: { in: ["apac"] } }];
    const figures = () => Promise.all(states.map((filters) => dashboard.figure("n", filters)));
    expect(await figures()).toEqual([2, 1, 0]);

    await warehouse.sql(`insert into ${table} values ('apac')`);
    await Promise.all([dashboard.refresh(), dashboard.refresh()]);
    expect((await dashboard.ended()).status).toBe("landed");
    await dashboard.reachesReaders();
    expect(await figures()).toEqual([3, 2, 1]);
    expect(column(await dashboard.rows({ by: ["region"] }), "region")).toEqual(["eu", "us", "apac"]);
  });
});

describe.each(BEYOND_CUBE)("%s, with measures that don't add up", (mode) => {
  const distinct = (values, ...domains) => ({
    sql: rowsOf("g, who", values),
    dimensions: { g: { domains } },
    measures: { people: { agg: "count_distinct", column: "who" } },
  });
  const ask = landed(mode, {
    regions: distinct("('eu','a'), ('eu','b'), ('us','b'), ('us','c')", "eu", "us"),
    top: distinct("('x','a'), ('x','b'), ('x','c'), ('y','a'), ('y','b'), ('z','b')", "x", "y", "z"),
    large: distinct("(1, 9007199254740992), (1, 9007199254740993)", 1),
    scales: distinct("(1, 1.0), (1, 1.00), (1, 2), (1, null)", 1),
    days: {
      sql: rowsOf("day, v", "(date '2026-01-01',1000), ('2026-01-01',853), ('2026-01-02',700), ('2026-02-01',1)"),
      dimensions: { day: DAYS },
      measures: { v: { agg: "avg" } },
    },
    subscribers: {
      sql: "select month, region, customer_id from subscribers",
      dimensions: { month: DAYS, region: members("eu", "us") },
      measures: {
        ever: { agg: "count_distinct", column: "customer_id" },
        current: { agg: "count_distinct", column: "customer_id", stock: true },
      },
    },
  });

  test("a total of distinct counts", async () => {
    expect((await ask("regions")).rows).toEqual([{ people: 3 }]);
  });

  test("Other", async () => {
    const result = await ask("top", { by: ["g"], sort: "people:desc", limit: 1, other: true });
    expect(result.rows).toEqual([{ g: "x", people: 3 }]);
    expectExact(mode, result, result.other, "people", 2);
  });

  test("an average at a coarser grain", async () => {
    const result = await ask("days", { by: ["day:month"] });
    expectExact(mode, result, result.rows[0], "v", 851);
  });

  test("a customer count that is a stock", async () => {
    expect((await ask("subscribers")).rows).toEqual([{ ever: 2000, current: 1611 }]);
  });

  test("numbers are distinct by value", async () => {
    expect([(await ask("large")).rows, (await ask("scales")).rows]).toEqual([[{ people: 2 }], [{ people: 2 }]]);
  });
});
