import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { folderWith, islet } from "../cli/support.ts";
import { connect, salesSpec, TestDashboard } from "../runs/dashboards.ts";
import { launchChromium } from "../support/chromium.ts";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";
import { type Stack, startStack } from "../support/stack.ts";
import { compositeSpec, pageData, REVENUE, unpack } from "./support.ts";

const ORDERS = "select region, shopper_id, amount from private_orders";
const SERVED = { source: { connection: "served" } };

let stack: Stack;
let database: TestDatabase;

beforeAll(async () => {
  [stack, database] = await Promise.all([startStack(), createDatabase()]);
  await database.sql`create table private_orders as
    select (array['eu', 'us'])[1 + n % 2] as region, 'shopper-' || n % 7 as shopper_id, n as amount
    from generate_series(1, 100) n`;
  await connect(stack, database.url, { delivery: "in-file" });
  await connect(stack, database.url, { name: "served" });
});

afterAll(async () => {
  await stack?.stop();
  await database?.drop();
});

async function published(mode: string) {
  const intent = "for the author alone";
  const shoppers = mode === "cube" ? {} : { shoppers: { agg: "count_distinct", column: "shopper_id" } };
  const dataset = {
    mode,
    intent,
    dimensions: { region: { domains: ["eu", "us"], intent } },
    measures: { revenue: { ...REVENUE, intent }, known: { agg: "count", column: "shopper_id" }, ...shoppers },
    checks: [{ measure: "revenue", equals_sql: "select sum(amount) from private_orders", max: 987654 }],
  };
  const dashboard = new TestDashboard(stack, mode);
  const tiles = [{ type: "kpi", measure: "revenue", intent }];
  await dashboard.publish(salesSpec(ORDERS, { intent, tiles }, dataset));
  return dashboard;
}

async function refusalOf(request: Promise<Response>) {
  const response = await request;
  return { ...(await response.json()), status: response.status };
}

test.each(["cube", "lattice", "hybrid", "rows"])("/query answers for %s", async (mode) => {
  const dashboard = await published(mode);
  const response = await dashboard.ask({ filters: { region: { in: ["eu"] } }, queries: [{ measures: ["revenue"] }] });
  expect((await response.json()).results[0].rows).toEqual([{ revenue: 2550 }]);
});

test.each([
  ["cube", 2],
  ["lattice", 3],
])("a %s ships its cells, and no record, id, SQL, intent or link", async (mode, cells) => {
  const dashboard = await published(mode);
  for (const html of [await (await dashboard.file()).text(), await dashboard.page()]) {
    const { files, manifest } = unpack(html);
    expect(manifest.datasets).toMatchObject([{ rows: cells }]);
    const [{ rowTable, ids }] = manifest.datasets;
    expect(rowTable).toBeUndefined();
    expect(ids.map(({ name }) => name)).toEqual(mode === "cube" ? ["region"] : ["region", "__g_region"]);
    expect(Object.keys(files).filter((name) => !/^manifest\.json$|\/(cells|members-\d)\.parquet$/.test(name))).toEqual(
      [],
    );
    const everything = [html, ...Object.keys(files), ...Object.values(files).map((file) => file.toString("latin1"))];
    const secrets = [
      "shopper_id",
      "shopper-",
      "private_orders",
      "author alone",
      "987654",
      dashboard.url.split("/").pop(),
    ];
    expect(secrets.filter((secret) => everything.some((text) => text.includes(secret)))).toEqual([]);
  }
});

test("served data goes into a file only when asked, and the file works from disk", async () => {
  const tiles = [{ type: "kpi", measure: "revenue" }];
  await new TestDashboard(stack, "served").land(salesSpec(ORDERS, { ...SERVED, tiles }));
  const output = join(await folderWith({}), "out.html");
  const save = (...options: string[]) => islet(["export", "served", "-o", output, "--data", stack.dataDir, ...options]);
  expect(await save()).toMatchObject({ status: 1, stderr: expect.stringContaining("--include-rows") });
  await expect(readFile(output)).rejects.toMatchObject({ code: "ENOENT" });
  expect(await save("--include-rows")).toMatchObject({ status: 0, stderr: "" });

  const browser = await launchChromium();
  try {
    const page = await (await browser.newContext({ offline: true })).newPage();
    const requests: string[] = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(output).href);
    expect(await page.innerText("main")).toContain("5,050");
    await page.evaluate(() => {
      location.hash = 'region={"in":["eu"]}';
    });
    await expect.poll(() => page.innerText("main"), { timeout: 20_000 }).toContain("2,550");
    expect(requests).toEqual([pathToFileURL(output).href]);
  } finally {
    await browser.close();
  }
});

test("a composite's file is refused without its served rows, and whole with them", async () => {
  const dashboard = new TestDashboard(stack, "composite");
  await dashboard.land(compositeSpec(ORDERS, ORDERS));
  expect(await refusalOf(dashboard.file())).toMatchObject({ status: 409, code: "served_data" });
  const html = await (await dashboard.file("?include_rows=true")).text();
  expect(unpack(html).manifest.datasets.map(({ table }) => table)).toEqual(["main", "detail"]);
  expect(pageData(html).firstView.answer.results).toMatchObject([
    { rows: [{ revenue: 5050 }] },
    { rows: [{ paid: 5050 }] },
  ]);
});

test.each([
  ["at-limit", "'eu'", 100_000, undefined],
  ["long", "'eu'", 100_001, "island_rows"],
  ["wide", "n || repeat('x', 9000)", 1000, "island_bytes"],
])("served data in a file is held to the island's ceilings: %s", async (slug, region, rows, code) => {
  const dashboard = new TestDashboard(stack, slug);
  await dashboard.land(salesSpec(`select ${region} as region, n as amount from generate_series(1, ${rows}) n`, SERVED));
  const request = dashboard.file("?include_rows=true");
  if (code) expect(await refusalOf(request)).toMatchObject({ status: 422, code });
  else expect(unpack(await (await request).text()).manifest.datasets).toMatchObject([{ rows }]);
});

test("export says what is wrong with a slug or a path", async () => {
  await published("cube");
  const save = (...args: string[]) => islet(["export", ...args, "--data", stack.dataDir]);
  expect(await save("absent")).toMatchObject({ status: 1, stderr: expect.stringContaining('no dashboard "absent"') });
  const nowhere = join(await folderWith({}), "missing", "out.html");
  expect(await save("cube", "-o", nowhere)).toMatchObject({ status: 1, stderr: expect.stringContaining("ENOENT") });
});
