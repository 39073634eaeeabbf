import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { choose, eventually, figure, holdFigures, rows, tile, useHarness } from "./harness.ts";

const islet = useHarness();

const main = {
  sql: "select * from sales",
  dimensions: { region: {}, day: {} },
  measures: {
    revenue: { agg: "sum", column: "amount", unit: { kind: "currency" } },
    orders: { agg: "count" },
    latest: { agg: "max", column: "paid_at" },
    earliest: { agg: "min", column: "wall_clock" },
  },
};
const other = {
  sql: "select 'all' as team, 5 as target",
  dimensions: { team: {} },
  measures: { target: { agg: "sum" } },
};

const showRevenue = (target) => `islet.subscribe(async () => {
  const { rows } = await islet.query({ measures: ["revenue"] });
  ${target}.textContent = islet.format("revenue", rows[0].revenue);
}); // </scr\x69pt in a comment`;
const custom = (title, js, html?) => ({ type: "custom", title, reads: ["main"], js, html });
const tiles = [
  { type: "filter", dimension: "region", multi: true },
  custom("Unparsable", "}{ not a script"),
  custom("Throws", "throw new Error('no')", "<div><table>"),
  custom("Bad query", "islet.subscribe(() => islet.query({ measures: ['nothing'] }))"),
  custom("Undeclared", "await islet.query({ dataset: 'other', measures: ['target'] })"),
  custom(
    "Own",
    `root.querySelector("button").onclick = () => islet.setFilters({ region: { in: ["eu"] } });
    ${showRevenue('root.querySelector("output")')}`,
    "<output></output><button>Europe</button>",
  ),
  { ...custom("Target", "islet.subscribe(() => islet.query({ measures: ['target'] }))"), reads: ["other"] },
  { type: "kpi", measure: "revenue" },
  { type: "kpi", measure: "orders" },
  { type: "kpi", measure: "latest" },
  { type: "kpi", measure: "earliest" },
  { type: "table", title: "Days", group: "day", columns: ["orders"] },
];
const look = {
  html: `<!doctype html><body><output id="sum"></output><script>${showRevenue("sum").split(" //")[0]}</script>`,
};
const css = 'h1 { color: rgb(1, 2, 3) } h1::after { content: "</style><b id=escaped>" }';

const revenueWhere = async (where) =>
  `$${(await islet.sql.unsafe(`select sum(amount)::text from sales where ${where}`))[0].sum}`;

let folder: string;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "islet-scripts-"));
  await islet.connect("files", { delivery: "in-file" });
  await islet.sql`create table sales as select *, paid_at as day, timestamp '2026-01-05 09:15' as wall_clock from (values
    ('eu', 10.25, timestamptz '2026-06-01 23:30Z'), ('us', 20.50, '2026-05-01 12:00Z'), (null, 40.00, '2026-05-01 12:00Z')
    ) as t (region, amount, paid_at)`;
});
afterAll(() => rm(folder, { recursive: true, force: true }));

async function publish(slug, where, spec) {
  const source = { connection: where === "served" ? "shop" : "files", timezone: "Europe/London" };
  const url = await islet.publish(slug, { source, datasets: { main, other }, ...spec });
  if (where !== "exported") return url;
  const path = join(folder, `${slug}.html`);
  await writeFile(path, await islet.text("GET", `/v1/dashboards/${slug}/file`));
  return pathToFileURL(path).href;
}

async function open(url) {
  const page = await islet.newPage({ timezoneId: "America/Los_Angeles" });
  await page.goto(url);
  return page;
}

describe.each(["served", "in-file", "exported"])("%s", (where) => {
  let url: string;
  beforeAll(async () => {
    url = await publish(where, where, { tiles, theme: { css } });
  });

  test("a custom tile reads and sets the filters, among tiles that fail alone", async () => {
    const page = await open(url);
    const own = () => tile(page, "Own").locator("output").textContent();
    await eventually(own).toBe(await revenueWhere("true"));
    await page.getByRole("button", { name: "Europe" }).click();
    await eventually(own).toBe(await revenueWhere("region = 'eu'"));
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("region = 'eu'"));
    await eventually(() => tile(page, "Target").innerText()).toContain("Not filtered by Region");
    await eventually(() => page.locator(".tile:has(.failed) h2").allTextContents()).toEqual([
      "Unparsable",
      "Throws",
      "Bad query",
      "Undeclared",
    ]);
    expect(await page.locator("h1").evaluate((title) => getComputedStyle(title).color)).toBe("rgb(1, 2, 3)");
    expect(await page.locator("#escaped").count()).toBe(0);
  });

  test("excluding a member keeps NULL, also after a reload", async () => {
    const page = await open(url);
    await page.getByRole("button", { name: "Region All" }).click();
    await page.getByRole("button", { name: "Exclude" }).click();
    await page.getByRole("checkbox", { name: "eu" }).click();
    await eventually(() => figure(page, "Orders")).toBe("2");
    await page.reload();
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("region is distinct from 'eu'"));
    await page.getByRole("button", { name: "Region Not eu" }).click();
    await page.getByRole("checkbox", { name: "eu", checked: true }).waitFor();
    await page.getByRole("button", { name: "Include" }).click();
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("region = 'eu'"));
  });

  test("timestamps and days are in the dashboard's zone, not the reader's", async () => {
    const page = await open(url);
    await eventually(() => figure(page, "Latest")).toMatch(/^Jun 2, 2026, 12:30.AM GMT\+1$/);
    expect(await figure(page, "Earliest")).toMatch(/^Jan 5, 2026, 9:15.AM$/);
    expect(await rows(page, "Days")).toContainEqual(["Jun 2, 2026", "1"]);
  });

  test("a look follows the filters in its link, and is told what is wrong with a query", async () => {
    const page = await open(await publish(`look-${where}`, where, { look }));
    await eventually(() => page.locator("#sum").textContent()).toBe(await revenueWhere("true"));
    await page.evaluate(`islet.setFilters({ region: { in: ["us"] } })`);
    await eventually(() => page.locator("#sum").textContent()).toBe(await revenueWhere("region = 'us'"));
    await page.getByRole("button", { name: "Reset filters" }).click();
    await eventually(() => page.locator("#sum").textContent()).toBe(await revenueWhere("true"));
    await expect(page.evaluate(`islet.setFilters({ day: { in: ["soon"] } })`)).rejects.toThrow("is not a filter");
    const refused = (query) => page.evaluate(`islet.query(${JSON.stringify(query)}).then(String, (e) => e.message)`);
    const measures = ["revenue"];
    expect(await refused({ measures: ["nothing"] })).toContain('There is no measure "nothing"');
    expect(await refused({ measures, filter: { region: { in: ["eu"] } } })).toContain('Unrecognized key: "filter"');
    expect(await refused({ measures, filters: { region: { equals: "eu" } } })).toContain('Unrecognized key: "equals"');
    expect(await refused({ measures, filters: { region: "eu" } })).toContain("/filters/region");
    expect(await refused({ measures, by: ["region"], limit: -1 })).toContain("/limit");
    await expect(page.evaluate(`islet.sql("select 1")`)).rejects.toThrow("SQL needs");
    expect(await page.locator("#age time").isVisible()).toBe(true);
  });
});

test("a script ends on the newest click, and follows a new snapshot", async () => {
  const page = await open(await publish("newest", "served", { tiles: [tiles[0], tiles[5]] }));
  const own = () => tile(page, "Own").locator("output").textContent();
  const release = await holdFigures(page, "eu");
  await page.getByRole("button", { name: "Europe" }).click();
  await choose(page, "Region", "All");
  await choose(page, "Region", "us");
  await eventually(own).toBe(await revenueWhere("region = 'us'"));
  release();
  await islet.sql`update sales set amount = amount + 1`;
  await islet.refresh("newest");
  await eventually(own).toBe(await revenueWhere("region = 'us'"));
  expect(await page.locator(".failed").count()).toBe(0);
});

test("a script runs SQL on in-file rows, and a result past the limit is refused", async () => {
  const js = `root.textContent = "$" + (await islet.sql("select sum(amount) as total from main"))[0].total`;
  const datasets = { main: { ...main, mode: "rows" } };
  const page = await open(await publish("sql", "in-file", { datasets, tiles: [custom("Sum", js)] }));
  await eventually(() => page.locator(".root").textContent()).toBe(await revenueWhere("true"));
  await expect(page.evaluate(`islet.sql("from range(1001)")`)).rejects.toThrow("may hold 1000 rows");
});
