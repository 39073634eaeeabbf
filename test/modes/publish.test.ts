import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { answered, connect, createShop, landed, revenue } from "../api/support.ts";
import { fileWith, islet } from "../cli/support.ts";
import type { TestDatabase } from "../support/postgres.ts";
import { type Stack, startStack } from "../support/stack.ts";

let stack: Stack;
let shop: TestDatabase;

beforeAll(async () => {
  [stack, shop] = await Promise.all([startStack(), createShop()]);
  await connect(stack, "served", shop.url);
  const settings = { name: "inline", type: "postgres", url: shop.url, delivery: "in-file" };
  expect(await answered(stack.api("POST", "/v1/connections", settings), 201)).toMatchObject({ delivery: "in-file" });
});
afterAll(() => Promise.all([stack?.stop(), shop?.drop()]));

const REGIONS = { region: { domains: ["eu", "us"] } };
const REVENUE = { revenue: { agg: "sum", column: "amount" } };
const MEDIAN = { median: { agg: "median", column: "amount" } };

const dataset = (parts: object = {}) => ({
  sql: "select * from sales",
  dimensions: REGIONS,
  measures: REVENUE,
  ...parts,
});
const specOf = (datasets: Record<string, ReturnType<typeof dataset>>, connection = "inline") => ({
  title: "Sales",
  source: { connection },
  datasets,
  tiles: [{ type: "kpi", measure: Object.keys(Object.values(datasets)[0].measures)[0] }],
});
const dryRun = (spec: object, status: number) =>
  answered(stack.api("PUT", "/v1/dashboards/dry?dry_run=true", spec), status);
const accepted = (parts: object) => dryRun(specOf({ main: dataset(parts) }), 200);
const refused = async (parts: object) => (await dryRun(specOf({ main: dataset(parts) }), 422)).problems;
const problem = (code: string, message: RegExp) => ({ code, message: expect.stringMatching(message) });
const sales = (count: number) => `select 'eu' as region, n, 1 as amount from generate_series(1, ${count}) n`;

test("a connection keeps its delivery", async () => {
  const change = (body: object) => stack.api("PUT", "/v1/connections/inline", { url: shop.url, ...body });
  expect((await answered(change({ delivery: "served" }), 400)).problems).toMatchObject([{ path: "/delivery" }]);
  expect(await answered(change({}), 200)).toMatchObject({ delivery: "in-file" });
});

test.each([
  ["cube", 2, {}],
  ["lattice", 3, {}],
  ["hybrid", 6, { main: ["region", "amount"] }],
  ["rows", 3, { main: ["region", "amount"] }],
])("%s is ready at once, and its report counts the %i rows that ship", async (mode, rows, exposed) => {
  const report = await answered(stack.api("PUT", `/v1/dashboards/${mode}`, specOf({ main: dataset({ mode }) })), 201);
  expect(report).toMatchObject({ state: "ready", sizes: { island_rows: rows }, warnings: [] });
  expect(report.datasets).toEqual({ main: { mode, seed_rows: rows } });
  expect(report.exposed_columns).toEqual(exposed);
  expect(report.advisories.map(({ code }: { code: string }) => code)).toEqual(
    "main" in exposed ? ["cube_suffices"] : [],
  );
  expect(await revenue(report.url)).toBe(60);
  const file = await (await stack.api("GET", `/v1/dashboards/${mode}/file`)).arrayBuffer();
  // The snapshot's id and the version are not known yet when the file is measured.
  expect(Math.abs(file.byteLength - report.sizes.body_bytes)).toBeLessThan(200);
});

test.each(["cube", "lattice", "hybrid", "rows"])("%s over no records is refused once", async (mode) => {
  expect(await refused({ mode, sql: "select * from sales where false" })).toMatchObject([{ code: "no_rows" }]);
});

describe("statements that have aggregated", () => {
  const grouped = (figure: string) => `select region, sum(amount) as amount, ${figure} as m from sales group by region`;
  const CUBED = `select region, grouping(region) as __g_region, sum(amount) as amount, count(distinct day) as days
    from sales group by cube (region)`;

  test("a GROUP BY is a cube, and a GROUP BY CUBE a lattice", async () => {
    expect((await accepted({ sql: grouped("count(*)") })).datasets.main).toEqual({ mode: "cube", seed_rows: 2 });
    for (const measures of [REVENUE, { days: { agg: "count_distinct" } }]) {
      expect((await accepted({ sql: CUBED, measures })).datasets.main).toEqual({ mode: "lattice", seed_rows: 3 });
    }
    expect(await refused({ sql: CUBED, mode: "cube" })).toContainEqual(
      expect.objectContaining({ code: "lattice_shape" }),
    );
  });

  test.each([
    ["count(distinct day)", /distinct/i],
    ["avg(amount)", /avg|average/i],
    ["stddev(amount)", /stddev|deviation/i],
  ])("a cube with a column of %s is refused, though no measure reads it", async (figure, named) => {
    expect(await refused({ sql: grouped(figure), mode: "cube" })).toMatchObject([problem("non_additive", named)]);
  });

  test("allow: [reaggregate] leads to a lattice, and doesn't hold in a cube", async () => {
    const parts = { sql: grouped("count(distinct day)"), measures: { m: { agg: "sum", allow: ["reaggregate"] } } };
    expect((await accepted(parts)).datasets.main.mode).toBe("lattice");
    expect(await refused({ ...parts, mode: "cube" })).toMatchObject([{ code: "non_additive" }]);
  });

  test("allow: [reaggregate] leads to a lattice for the greatest of sums, and to a cube for their sum", async () => {
    const parts = (agg: string) => ({ sql: grouped("sum(amount)"), measures: { m: { agg, allow: ["reaggregate"] } } });
    expect((await accepted(parts("max"))).datasets.main.mode).toBe("lattice");
    expect((await accepted(parts("sum"))).datasets.main.mode).toBe("cube");
  });

  test("an untraced statement can be rows, and not a cube or a lattice", async () => {
    const sql = `${"select * from (".repeat(300)}select * from sales${") t".repeat(300)}`;
    for (const mode of [undefined, "cube", "lattice"]) {
      expect(await refused({ sql, mode })).toMatchObject([problem("needs_rows", /trace.*"mode: rows"/)]);
    }
    expect(await accepted({ sql, mode: "rows" })).toMatchObject({
      warnings: [{ code: "untraced" }],
      advisories: [],
      obligations: [{ status: "open" }],
    });
  });
});

describe("a lattice's cells", () => {
  /** Every combination of so many members, of which `declared` are in the spec. */
  function lattice(members: number[], declared = members) {
    const series = members.map((count, index) => `generate_series(1, ${count}) d${index}`);
    const domains = declared.map((length, index) => [
      `d${index}`,
      { domains: Array.from({ length }, (_, n) => n + 1) },
    ]);
    const sql = `select * from grid_${members.join("_")}`;
    const create = `create table if not exists grid_${members.join("_")} as select *, 1 as amount from ${series.join(", ")}`;
    return shop.sql.unsafe(create).then(() => ({ sql, dimensions: Object.fromEntries(domains), measures: MEDIAN }));
  }

  test.each([
    [[4], 5],
    [[4, 3], 20],
    [[4, 3, 12], 260],
    [[4, 3, 12, 6], 1820],
    [[4, 3, 12, 6, 4], 9100],
    [[199, 124, 1], 50_000],
  ])("%j members make %i, and are accepted", async (members, cells) => {
    expect((await accepted(await lattice(members))).datasets.main).toEqual({ mode: "lattice", seed_rows: cells });
  });

  test.each([
    [[4, 3, 12, 6, 4, 50], "464,100"],
    [[200, 124, 1], "50,250"],
  ])("%j members make %s, and are refused before any SQL runs", async (declared, cells) => {
    const parts = { ...(await lattice([1], declared)), sql: "select * from no_such_table" };
    const tooMany = problem("lattice_cells", new RegExp(`${cells} cells, over the limit of 50,000.*Drop a dimension`));
    for (const mode of ["lattice", "hybrid"]) expect(await refused({ ...parts, mode })).toMatchObject([tooMany]);
    expect(await refused(parts)).toMatchObject([tooMany, { code: "needs_rows" }]);
  });

  test("one that is too large to read whole is still refused for its cells", async () => {
    const problems = await refused(await lattice([1, 1, 1, 13_000], [1, 1, 1, 1]));
    expect(problems).toContainEqual(expect.objectContaining(problem("lattice_cells", /at least 104,008 cells/)));
  });

  test("members that were not declared count too: 50,001 cells are refused", async () => {
    expect(await refused(await lattice([2, 6, 2380], [2, 6, 10]))).toMatchObject([
      problem("lattice_cells", /its data holds.*"main" has 50,001 cells.*"d2"/),
    ]);
  });
});

describe("rows", () => {
  test("100,000 in the file are accepted, and one more is refused, summed over datasets", async () => {
    const split = (second: number) =>
      specOf({ a: dataset({ mode: "rows", sql: sales(40_000) }), b: dataset({ mode: "rows", sql: sales(second) }) });
    expect((await dryRun(split(60_000), 200)).sizes.island_rows).toBe(100_000);
    expect((await dryRun(split(60_001), 422)).problems).toMatchObject([
      { ...problem("island_rows", /100,001 rows.*100,000.*"b".*60,001.*data: parquet/), path: "/datasets/b" },
    ]);
  });

  test("served datasets that outgrow their seed are compared by their whole totals", async () => {
    await shop.sql.unsafe(`create table many as ${sales(100_002)}`);
    const [all, most] = ["true", "n > 1"].map((kept) => dataset({ sql: `select * from many where ${kept}` }));
    const { rollups } = await dryRun(specOf({ all, most }, "served"), 200);
    expect(rollups).toMatchObject([{ datasets: [{ value: 100_002 }, { value: 100_001 }] }]);
  });

  test("a cube's rows count, and not its records", async () => {
    expect((await accepted({ sql: sales(150_000) })).sizes.island_rows).toBe(1);
    const problems = await refused({ sql: sales(150_000), dimensions: { n: {} } });
    expect(problems).toMatchObject([
      problem("seed_rows", /"main" ships 150,000 rows/),
      problem("island_rows", /150,000/),
    ]);
  });

  test("Parquet takes no share of the island, but starts with 100,000 rows at most", async () => {
    const composite = (count: number) =>
      specOf({ detail: dataset({ mode: "rows", data: "parquet", sql: sales(count) }), main: dataset() });
    const report = await answered(stack.api("PUT", "/v1/dashboards/composite", composite(100_000)), 201);
    expect(report).toMatchObject({ sizes: { island_rows: 2 }, datasets: { detail: { seed_rows: 100_000 } } });
    await expect.poll(() => revenue(report.url).catch(() => undefined)).toBe(100_000);
    expect((await dryRun(composite(100_001), 422)).problems).toMatchObject([
      problem("seed_rows", /"detail" ships 100,001 rows.*100,000/),
    ]);
  });
});

describe("bytes", () => {
  /** So many members of 1 KiB each: hex digits, which gzip halves. */
  const wide = (count: number) => ({
    sql: `select (select string_agg(md5(n || ':' || part), '') from generate_series(1, 32) part) as note, 1 as amount
      from generate_series(1, ${count}) n`,
    dimensions: { note: {} },
  });

  test("the body binds first, then the island, and far past that the reading stops", async () => {
    const { sizes } = await accepted(wide(5000));
    expect(sizes.island_bytes).toBeGreaterThan(4_500_000);
    expect(await refused(wide(7000))).toMatchObject([problem("body_bytes", /takes [56],\d+,\d+ bytes.*"main"/)]);
    expect(await refused(wide(9000))).toMatchObject([problem("island_bytes", /takes [89],\d+,\d+ bytes.*"main"/)]);
    expect(await refused(wide(32_000))).toMatchObject([problem("island_bytes", /stopped reading.*"main"/)]);
  });

  test("a served statement too wide for a whole seed publishes on a smaller one, and lands whole", async () => {
    const report = await answered(
      stack.api("PUT", "/v1/dashboards/wide", specOf({ main: dataset(wide(19_000)) }, "served")),
      201,
    );
    expect(report.advisories).toMatchObject([problem("seed_sampled", /first 10,000 rows.*wide/)]);
    await landed(stack, "wide");
    expect(await revenue(report.url)).toBe(19_000);
  });
});

describe.each(["inline", "served"])("on the connection %s, a dry run", (connection) => {
  const run = (parts: object, status: number) => dryRun(specOf({ main: dataset(parts) }, connection), status);
  const joined = (to: string) => ({
    sql: `select s.region, s.amount from sales s join ${to} r on r.region = s.region`,
  });

  test("is refused by a failed check", async () => {
    await run({ checks: [{ measure: "revenue", min: 60 }] }, 200);
    expect(await run({ checks: [{ measure: "revenue", min: 61 }] }, 422)).toMatchObject({ code: "check_failed" });
  });

  test("is refused by a fan-out, and reports a join that repeats nothing", async () => {
    expect(await run(joined("sales"), 422)).toMatchObject({ code: "fan_out" });
    const { obligations } = await run(joined("(select distinct region from sales)"), 200);
    expect(obligations).toMatchObject([{ dataset: "main", status: "verified" }]);
  });

  test("reports two datasets that add up one column differently", async () => {
    const eu = dataset({ sql: "select * from sales where region = 'eu'" });
    const { rollups } = await dryRun(specOf({ main: dataset(), eu }, connection), 200);
    expect(rollups).toMatchObject([
      {
        datasets: [
          { dataset: "main", value: 60 },
          { dataset: "eu", value: 40 },
        ],
      },
    ]);
  });
});

test("the command adds an in-file connection, and prints all that a publish found", async () => {
  const local = (...args: string[]) => islet([...args, "--data", stack.dataDir]);
  expect(await local("connect", "typed", shop.url, "--delivery", "in-file")).toMatchObject({ status: 0 });
  const eu = dataset({ mode: "rows", sql: "with eu as (select * from sales where region = 'eu') select * from eu" });
  const file = await fileWith("typed.json", JSON.stringify(specOf({ main: dataset(), eu }, "typed")));
  const { stdout, stderr } = await local("publish", file);
  expect(stderr).toContain("note [cube_suffices]");
  expect(stdout).toMatch(/main -> cube: .*The file holds 4 rows in [\d,]+ bytes, and takes [\d,]+ of 5,242,880/s);
  expect(stdout).toMatch(/eu: readers can see rows of region, amount\n.*eu: joins verified/);
  expect(stdout).toMatch(/main.revenue = 60: sum of amount.*\n.*eu.revenue = 40: sum of amount/);
});
