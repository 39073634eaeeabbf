import axe from "axe-core";
import type { Page } from "playwright-core";
import { beforeAll, describe, expect, test } from "vitest";
import { about, choose, eventually, figure, rows, tile, useHarness, withFilters } from "./harness.ts";

const islet = useHarness();

const usd = { kind: "currency", currency: "USD" };
const sales = {
  sql: "select day, region, plan, channel, sku, batch, customer, amount, amount - 499 as margin from sales",
  dimensions: { day: { type: "date" }, region: {}, plan: {}, channel: {}, sku: {}, batch: {} },
  measures: {
    revenue: { agg: "sum", column: "amount", unit: usd },
    margin: { agg: "sum", unit: usd, stock: false },
    customers: { agg: "count_distinct", column: "customer" },
    level: { agg: "sum", column: "amount", stock: true },
  },
};
const monthly = { type: "kpi", period: "day:month", compare: "previous_period" };
const tiles = [
  { type: "filter", dimension: "region" },
  { type: "filter", dimension: "day", range: true },
  { ...monthly, title: "Monthly", measure: "revenue" },
  { ...monthly, title: "Yearly", measure: "customers", compare: "previous_year" },
  { ...monthly, title: "Level", measure: "level" },
  { type: "kpi", title: "Range", measure: "revenue", compare: "previous_period" },
  { type: "matrix", title: "Matrix", rows: "region", cols: "plan", measure: "customers", w: 6 },
  {
    type: "drilldown",
    title: "Tree",
    levels: ["day:year", "region", "plan", "channel", "sku"],
    measure: "customers",
    top_n: 3,
    other: true,
  },
  { type: "heatmap", title: "Heat", rows: "plan", cols: "day:quarter", measure: "revenue", w: 6 },
  { type: "heatmap", title: "Margin", rows: "plan", cols: "region", measure: "margin", color: "diverging", w: 6 },
  { type: "matrix", title: "Wide", rows: "plan", cols: "batch", measure: "revenue", limit: 2, subtotals: "row" },
  {
    type: "table",
    title: "Skus",
    columns: ["sku", "revenue", "customers"],
    sort: "revenue:desc",
    limit: 4,
    viewer: ["sort", "limit"],
  },
];

const select = async (statement) => (await islet.sql.unsafe(statement).values()).map((row) => [...row]);
const one = async (aggregate, where) => (await select(`select (${aggregate})::float8 from sales where ${where}`))[0][0];
const between = (from, to) => `day between '${from}' and '${to}'`;
const [SUM, DISTINCT] = ["sum(amount)::float8", "count(distinct customer)::int"];

/** The raw values of a tile's table, and the text of cells that have none. */
const values = (page: Page, title) =>
  tile(page, title)
    .locator("tbody tr, tfoot tr")
    .evaluateAll((found) =>
      found.map((row) =>
        [...row.children].map((cell: HTMLElement) =>
          cell.dataset.value ? JSON.parse(cell.dataset.value) : cell.textContent,
        ),
      ),
    );
const line = async (page: Page, title, name) =>
  (await tile(page, title).locator(name).textContent()).replace(/\s+/g, " ");
const settled = (page: Page) => page.locator('.live #tiles[aria-busy="false"]').waitFor();

async function open(url) {
  const page = await islet.newPage({ timezoneId: "Pacific/Auckland" });
  await page.goto(url);
  await settled(page);
  return page;
}

async function expectKpi(page: Page, title, aggregate, now, before, baseName) {
  const [value, base] = [await one(aggregate, now), await one(aggregate, before)];
  await eventually(async () => Number(await tile(page, title).locator(".figure").getAttribute("data-value"))).toBe(
    value,
  );
  const percent = Math.abs((100 * (value - base)) / base).toFixed(1);
  const change = value === base ? "No change" : `${value > base ? "Up" : "Down"} ${percent}%`;
  expect(await line(page, title, ".change")).toContain(`${change} vs ${baseName} (`);
}

/** One row for each first value, holding the last values that go with it. */
function byFirst(cells) {
  const members = [...new Set(cells.map(([member]) => member))];
  return members.map((member) => [member, ...cells.filter(([own]) => own === member).map((cell) => cell.at(-1))]);
}

async function pivot(down, across, aggregate, where) {
  const cells = await select(
    `select ${down}, ${across}, ${aggregate} from sales where ${where} group by 1, 2 order by 1, 2`,
  );
  return byFirst(cells);
}

async function expectAll(page: Page, where) {
  const march = `${where} and ${between("2024-03-01", "2024-03-31")}`;
  await expectKpi(page, "Monthly", SUM, march, `${where} and ${between("2024-02-01", "2024-02-29")}`, "Feb 2024");
  await expectKpi(page, "Yearly", DISTINCT, march, `${where} and ${between("2023-03-01", "2023-03-31")}`, "Mar 2023");
  await expectKpi(page, "Level", SUM, `${where} and day = '2024-03-31'`, `${where} and day = '2024-02-29'`, "Feb 2024");

  const cube = await select(`select case grouping(region) when 1 then 'Total' else region end, ${DISTINCT} from sales
    where ${where} group by cube (region, plan) order by grouping(region), region, grouping(plan), plan`);
  expect(await values(page, "Matrix")).toEqual(byFirst(cube));
  expect(await values(page, "Heat")).toEqual(await pivot("plan", "date_trunc('quarter', day)", SUM, where));
  expect(await values(page, "Margin")).toEqual(await pivot("plan", "region", "sum(amount - 499)::float8", where));
  expect(await values(page, "Skus")).toEqual([
    ...(await select(
      `select sku, ${SUM}, ${DISTINCT} from sales where ${where} group by 1 order by 2 desc, 1 limit 4`,
    )),
    ["Total", await one(SUM, where), await one(DISTINCT, where)],
  ]);
}

beforeAll(async () => {
  await islet.connect("files", { delivery: "in-file" });
  await islet.sql`create table sales as select date '2023-01-01' + i / 18 as day,
    (array['apac', 'eu', 'us'])[1 + i % 3] as region, (array['free', 'pro', 'team', null, null])[1 + i / 3 % 5] as plan,
    (array['<b>ads', 'direct'])[1 + i / 12 % 2] as channel, 100 + i % 199 as sku, i / 2 as batch,
    i::bigint * i % 19997 % 3001 as customer, ((i * 7919 % 100003) / 100.0)::numeric(9, 2) as amount
    from generate_series(0, 18 * 456 - 1) i`;
});

describe.each([
  ["served", {}, sales],
  ["in-file", { connection: "files" }, { ...sales, mode: "rows" }],
])("%s", (name, source, main) => {
  let url: string;
  beforeAll(async () => {
    url = await islet.publish(name, { source, datasets: { main }, tiles });
  });

  test("figures equal PostgreSQL's, before and after a click on a member", async () => {
    const page = await open(url);
    await expectAll(page, "true");
    expect(await line(page, "Monthly", ".period")).toBe("Mar 2024");
    expect((await about(page, tile(page, "Monthly"))).Period).toMatch(/^Mar 2024: .*Compared with Feb 2024/);
    await tile(page, "Matrix").getByRole("button", { name: "eu", exact: true }).click();
    await expectAll(page, "region = 'eu'");
  });

  test("a base outside the date filter is found, and a cut month meets the same days", async () => {
    const page = await open(withFilters(url, { day: { from: "2024-03-01", to: "2024-03-31" } }));
    const [march, february] = [between("2024-03-01", "2024-03-31"), between("2024-02-01", "2024-02-29")];
    await expectKpi(page, "Monthly", SUM, march, february, "Feb 2024");
    await expectKpi(page, "Range", SUM, march, february, "Feb 2024");

    await page.goto(withFilters(url, { day: { from: "2024-03-01", to: "2024-03-10" } }));
    const tenDays = between("2024-03-01", "2024-03-10");
    await expectKpi(page, "Monthly", SUM, tenDays, between("2024-02-01", "2024-02-10"), "Feb 1 – 10, 2024");
    await expectKpi(page, "Yearly", DISTINCT, tenDays, between("2023-03-01", "2023-03-10"), "Mar 1 – 10, 2023");
    await expectKpi(page, "Range", SUM, tenDays, between("2024-02-20", "2024-02-29"), "Feb 20 – 29, 2024");
    expect(await line(page, "Monthly", ".period")).toBe("Mar 2024 Incomplete: Mar 1 – 10, 2024");

    await page.goto(withFilters(url, { day: { in: ["2024-03-01", "2024-03-05"] } }));
    await eventually(() => line(page, "Monthly", ".change")).toBe("- Not compared: the filters leave scattered days");
  });

  test("a drilldown's path narrows the page's filters, to five levels, and lives in the URL", async () => {
    const page = await open(withFilters(url, { "day:month": { to: "2023-05-01" } }));
    const tree = tile(page, "Tree");
    for (const member of ["2023", "eu", "(no value)", "<b>ads"]) {
      await tree.locator("tbody").getByRole("button", { name: member, exact: true }).click();
      await tree.locator("[aria-current]", { hasText: member }).waitFor();
    }
    const where = "day < '2023-06-01' and region = 'eu' and plan is null and channel = '<b>ads'";
    const top = await select(`select sku, ${DISTINCT} from sales where ${where} group by 1 order by 2 desc, 1 limit 3`);
    const rest = await one(DISTINCT, `${where} and sku not in (${top.map(([sku]) => sku)})`);
    const expected = [...top, ["Other", rest], ["Total", await one(DISTINCT, where)]];
    expect(await values(page, "Tree")).toEqual(expected);
    expect((await about(page, tree)).Filters).toContain("Region: eu (opened on this tile)");
    await page.reload();
    await eventually(() => values(page, "Tree")).toEqual(expected);

    await choose(page, "Region", "us");
    await tree.getByText("No records match the filters.").waitFor();
    await tree.getByRole("button", { name: "2023" }).click();
    const us = await one(DISTINCT, "day < '2023-06-01' and region = 'us'");
    await eventually(() => values(page, "Tree")).toEqual([
      ["us", us],
      ["Total", us],
    ]);
  });

  test("a matrix that is cut both ways has every cell that it shows, and totals over all", async () => {
    const unscripted = await islet.newPage({ javaScriptEnabled: false });
    await unscripted.goto(url);

    const page = await open(url);
    const cells = byFirst(
      await select(`select plan, batch, ${SUM} from unnest(array['free', 'pro']) plan cross join generate_series(0, 59) batch
        left join sales using (plan, batch) group by 1, 2 order by 1, 2`),
    );
    const expected = await Promise.all(cells.map(async (row) => [...row, await one(SUM, `plan = '${row[0]}'`)]));
    await eventually(() => values(page, "Wide")).toEqual(expected);
    expect(await values(unscripted, "Wide")).toEqual(expected);
    expect(await line(page, "Wide", ".note")).toMatch(/first 2 of 4 rows.*first 60 of 4,104 columns/);
  });

  test("a reader's order and limit are asked of the engine, and a state that doesn't fit is passed over", async () => {
    const page = await open(withFilters(url, { "tile.11": { sort: "nope:asc", limit: -1 }, "tile.7": [{}, 3] }));
    expect((await rows(page, "Tree")).map(([member]) => member)).toEqual(["2023", "2024", "Total"]);
    const skus = tile(page, "Skus");
    await skus.getByRole("button", { name: "Revenue", exact: true }).click();
    await skus.locator('[aria-sort="ascending"]').waitFor();
    await skus.getByLabel("Rows to show").selectOption({ label: "10" });
    const least = await select(`select sku, ${SUM}, ${DISTINCT} from sales group by 1 order by 2, 1 limit 10`);
    await eventually(async () => (await values(page, "Skus")).slice(0, -1)).toEqual(least);
  });
});

test.each(["light", "dark"] as const)("figures can be read on every shade, in %s mode", async (colorScheme) => {
  const { url } = await islet.call("GET", "/v1/dashboards/served");
  const page = await islet.newPage({ colorScheme });
  await page.goto(url);
  await settled(page);
  await page.evaluate(axe.source);
  const found = await page.evaluate(async () => {
    const { violations, passes } = await (window as unknown as { axe: typeof axe }).axe.run(
      ".kpi, .heatmap, .drilldown, .table",
    );
    const contrasts = passes.find(({ id }) => id === "color-contrast").nodes.map(({ html }) => html);
    return { violations: violations.map(({ id, nodes }) => [id, nodes[0].html]), contrasts: contrasts.join() };
  });
  expect(found.violations).toEqual([]);
  expect(found.contrasts).toMatch(/shade below/);
  expect(found.contrasts).toMatch(/--heat:1\.00/);
});

test("comparisons go by the calendar, in the HTML alone", async () => {
  await islet.sql`create table cases (day date, gap int, loss int, zero int)`;
  await islet.sql`insert into cases values ('2024-01-20', 5, null, null), ('2024-02-10', null, -900, 0),
    ('2024-03-31', 7, -1000, 3)`;
  const of = (sql) => ({ sql, dimensions: { day: { type: "date" } }, measures: { value: { agg: "sum" } } });
  const datasets = {
    ...Object.fromEntries(
      ["gap", "loss", "zero"].map((key) => [
        key,
        of(`select day, ${key} as value from cases where ${key} is not null`),
      ]),
    ),
    open: of("select current_date - i as day, 1 as value from generate_series(0, 70) i"),
    early: of("select day - 5 as day, loss as value from cases"),
  };
  const kpis = Object.keys(datasets).map((dataset) => ({ ...monthly, dataset, title: dataset, measure: "value" }));
  const heat = { type: "heatmap", title: "Months", dataset: "months", rows: "kind", cols: "day:month", measure: "n" };
  const months = {
    sql: "select day, 'a' as kind from cases where gap is not null",
    dimensions: { day: { type: "date" }, kind: {} },
    measures: { n: { agg: "count" } },
  };
  const url = await islet.publish("cases", { datasets: { ...datasets, months }, tiles: [...kpis, heat] });
  const page = await islet.newPage({ javaScriptEnabled: false });
  await page.goto(url);
  expect(await figure(page, "gap")).toBe("7");
  expect(await line(page, "gap", ".change")).toBe("- vs Feb 2024, which has nothing to compare with");
  expect(await line(page, "loss", ".change")).toBe("Down 11.1% vs Feb 2024 (-900). Data starts Feb 10, 2024");
  expect(await line(page, "zero", ".change")).toBe("- vs Feb 2024, which is zero");
  expect(await line(page, "open", ".period")).toMatch(/ Incomplete$/);
  expect(await line(page, "open", ".change")).toContain("vs all of ");
  expect(await line(page, "early", ".period")).toBe("Mar 2024 Data ends Mar 26, 2024");
  expect(await tile(page, "gap").locator(".spark path").first().getAttribute("d")).toBe("M0.0 30.0h0M100.0 0.0h0");
  expect(await rows(page, "Months")).toEqual([["a", "1", "0", "1"]]);
});

test("a lattice of months compares distinct counts, with one month chosen too", async () => {
  const main = {
    mode: "lattice",
    sql: "select date_trunc('month', day)::date as month, customer from sales",
    dimensions: { month: { type: "date", buckets: 24 } },
    measures: { customers: sales.measures.customers },
  };
  const url = await islet.publish("lattice", {
    source: { connection: "files" },
    datasets: { main },
    tiles: [{ ...monthly, title: "Buyers", measure: "customers", period: "month" }],
  });
  const page = await open(url);
  const [january, february] = [between("2024-01-01", "2024-01-31"), between("2024-02-01", "2024-02-29")];
  await expectKpi(page, "Buyers", DISTINCT, between("2024-03-01", "2024-03-31"), february, "Feb 2024");
  await page.goto(withFilters(url, { month: { in: ["2024-02-01"] } }));
  await eventually(() => line(page, "Buyers", ".period")).toBe("Feb 2024");
  await expectKpi(page, "Buyers", DISTINCT, february, january, "Jan 2024");
});

test.each([
  [{ type: "kpi", measure: "revenue", period: "region" }, /A period is a date/],
  [{ type: "kpi", measure: "n", dataset: "undated", compare: "previous_year" }, /needs one date to go by/],
  [{ type: "matrix", measure: "revenue", rows: "day:year", cols: "day:month" }, /already makes the rows/],
  [{ type: "drilldown", measure: "revenue", levels: ["day:month", "day:year"] }, /from coarse to fine/],
])("%j is refused", async (refused, message) => {
  const undated = { sql: "select region from sales", dimensions: { region: {} }, measures: { n: { agg: "count" } } };
  await expect(islet.submit("refused", { datasets: { sales, undated }, tiles: [refused] })).rejects.toThrow(message);
});
