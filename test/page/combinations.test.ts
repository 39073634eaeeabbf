import { readFile } from "node:fs/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { choose, eventually, tile, useHarness, withFilters } from "./harness.ts";

const islet = useHarness();
const GRAINS = ["day", "week", "quarter", "year"];
const COMPARISONS = ["previous_period", "previous_year"];
const usd = { kind: "currency", currency: "USD" };
const main = {
  sql: "select day, region, plan, product, customer, amount, (amount * 100)::int as cents, amount > 235 as size from sales",
  dimensions: { day: { type: "date" }, region: {}, plan: {}, product: {}, size: {} },
  measures: {
    revenue: { agg: "sum", column: "amount", unit: usd },
    largest: { agg: "max", column: "cents", unit: { ...usd, scale: "cents" } },
    mean: { agg: "avg", column: "amount", unit: usd },
    customers: { agg: "count_distinct", column: "customer" },
    level: { agg: "sum", column: "amount", stock: true },
  },
};
const topThree = { series: "plan", limit: 3, other: true };
const kpi = { type: "kpi", measure: "revenue", drill: "main" };
const tiles = [
  { type: "filter", dimension: "region" },
  { type: "filter", dimension: "day", range: true },
  ...GRAINS.flatMap((grain) =>
    COMPARISONS.map((compare) => ({
      ...kpi,
      title: `${grain} ${compare}`,
      period: grain === "day" ? "day" : `day:${grain}`,
      compare,
    })),
  ),
  { ...topThree, type: "stacked", title: "Stack", x: "product", measure: "revenue" },
  { ...topThree, type: "stacked", title: "Months", x: "day:month", measure: "revenue" },
  { ...topThree, type: "stacked", title: "Levels", x: "product", measure: "level" },
  { ...topThree, type: "chart", chart: "bar", title: "Split", x: "product", measure: "customers", sort: "value-desc" },
  { type: "combo", title: "Synced", x: "plan", measure: "mean", measure2: "largest", axis_sync: true },
  { type: "matrix", title: "Matrix", rows: "plan", cols: "day:year", measure: "revenue", drill: "main", w: 6 },
  {
    type: "drilldown",
    title: "Tree",
    levels: ["day:year", "plan", "product"],
    measure: "revenue",
    drill: "main",
    total: false,
    w: 6,
  },
  { type: "pie", title: "Pie", x: "product", measure: "revenue", limit: 14 },
  { type: "treemap", title: "Treemap", x: "product", measure: "revenue", w: 6 },
  { type: "treemap", title: "Slivers", x: "size", measure: "revenue", w: 6, height: 260 },
];

beforeAll(async () => {
  await islet.connect("files", { delivery: "in-file" });
  await islet.sql`create table sales as select date '2022-01-01' + i / 12 as day,
      (array['apac', 'eu', 'us'])[1 + i % 3] as region, (array['free', 'pro', 'team'])[1 + i / 5 % 3] as plan,
      'Product ' || chr(65 + floor(24 * (i * 31 % 499 / 499.0) ^ 3)::int) as product, i * i % 997 as customer,
      (i * 7919 % 100003 / 100.0)::numeric(9, 2) as amount
    from generate_series(0, 12 * 866 - 1) i`;
});

const select = async (statement) => (await islet.sql.unsafe(statement).values()).map((row) => [...row]);
const one = async (aggregate, where) => (await select(`select (${aggregate})::float8 from sales where ${where}`))[0][0];
const settled = (page) => page.locator('.live #tiles[aria-busy="false"]').waitFor();
const values = (page, title) =>
  tile(page, title)
    .locator("tbody tr")
    .evaluateAll((rows) =>
      rows.map((row) =>
        [...row.children].map((cell) => (cell.tagName === "TH" ? cell.textContent : JSON.parse(cell.dataset.value))),
      ),
    );

async function open(url) {
  const page = await islet.newPage({ timezoneId: "Pacific/Auckland" });
  await page.goto(url);
  await settled(page);
  return page;
}

async function csv(page, title) {
  const saved = page.waitForEvent("download");
  await tile(page, title).getByRole("button", { name: "Download as CSV" }).click();
  return (await readFile(await (await saved).path(), "utf8")).trim().split("\r\n");
}

/** The line that counts the rows which a tile's header opens. */
async function rowsBehind(page, title) {
  await tile(page, title).getByRole("button", { name: "Rows", exact: true }).click();
  const count = await page
    .getByRole("dialog")
    .getByText(/^(Rows \d|\d+ rows?$)/)
    .first()
    .textContent();
  await page.keyboard.press("Escape");
  return count;
}

/** The table of a chart by plan, whose limit keeps the first three members in this order. */
async function splitByPlan(x, order, aggregate, where, total) {
  const kept = await select(`select ${x} from sales where ${where} group by 1 order by ${order} limit 3`);
  const members = kept.map(([member]) => `'${member}'`);
  const row = (which) =>
    Promise.all(
      [...["free", "pro", "team"].map((plan) => `plan = '${plan}'`), ...(total ? ["true"] : [])].map((plan) =>
        one(aggregate, `${where} and ${which} and ${plan}`),
      ),
    );
  return Promise.all([...members.map((member) => row(`${x} = ${member}`)), row(`${x} not in (${members})`)]);
}

describe.each(["shop", "files"])("through %s", (connection) => {
  let url: string;
  beforeAll(async () => {
    const datasets = { main: { ...main, mode: connection === "files" ? "rows" : undefined } };
    url = await islet.publish(`mixed-${connection}`, { source: { connection }, datasets, tiles });
  });

  test("a limit and Other split by a series equal PostgreSQL's, after one request", async () => {
    const page = await open(url);
    const asked = [];
    page.on("request", (request) => {
      if (request.url().endsWith("/query") && request.postDataJSON().queries[0].measures.length > 0)
        asked.push(request);
    });
    await choose(page, "Region", "eu");
    const [eu, distinct] = ["region = 'eu'", "count(distinct customer)"];
    const expected = {
      Stack: await splitByPlan("product", "1", "sum(amount)", eu, true),
      Months: (await splitByPlan("to_char(day, 'YYYY-MM')", "1 desc", "sum(amount)", eu, true)).reverse(),
      Levels: await splitByPlan("product", "1", "sum(amount) filter (where day = '2024-05-15')", eu, true),
      Split: await splitByPlan("product", `${distinct} desc, 1`, distinct, eu, false),
    };
    for (const [title, figures] of Object.entries(expected)) {
      await eventually(async () => (await values(page, title)).map((row) => row.slice(1))).toEqual(figures);
    }
    expect((await values(page, "Months")).map(([label]) => label)).toEqual([
      "Other",
      "Mar 2024",
      "Apr 2024",
      "May 2024",
    ]);
    expect(asked).toHaveLength(connection === "shop" ? 1 : 0);
  });

  test("KPIs by day, week, quarter and year, with their bases, rows and CSV", async () => {
    const page = await open(url);
    const spans = {
      day: ["2024-05-15", "2024-05-14", "2023-05-15"],
      week: ["2024-05-13", "2024-05-06", "2023-05-15"],
      quarter: ["2024-04-01", "2024-01-01", "2023-04-01"],
      year: ["2024-01-01", "2023-01-01", "2023-01-01"],
    };
    for (const [grain, starts] of Object.entries(spans)) {
      const sums = await Promise.all(
        starts.map((start) => one("sum(amount)", `date_trunc('${grain}', day) = '${start}'`)),
      );
      const [now, ...bases] = sums.map((sum) => sum.toLocaleString("en-US", { style: "currency", currency: "USD" }));
      for (const [place, compare] of COMPARISONS.entries()) {
        expect(await tile(page, `${grain} ${compare}`).locator(".figure").textContent()).toBe(now);
        expect(await tile(page, `${grain} ${compare}`).locator(".change").textContent()).toContain(`(${bases[place]})`);
      }
    }
    const [title, quarter] = ["quarter previous_year", "day >= '2024-04-01'"];
    expect(await rowsBehind(page, title)).toContain(`of ${await one("count(*)", quarter)}`);
    expect(await csv(page, title)).toEqual([
      `${title},Period`,
      `${await one("sum(amount)", quarter)},"Q2 2024 Data ends May 15, 2024"`,
    ]);
  });

  test("a drilldown's rows and CSV follow its path, and a filter that shuts the path out", async () => {
    const page = await open(url);
    for (const name of ["2024", "pro"]) await tile(page, "Tree").getByRole("button", { name, exact: true }).click();
    await tile(page, "Tree").getByText("Product A").waitFor();
    const path = "day >= '2024-01-01' and plan = 'pro'";
    expect(await rowsBehind(page, "Tree")).toContain(`of ${await one("count(*)", path)}`);
    expect((await csv(page, "Tree")).slice(0, 2)).toEqual([
      "Product,Revenue,Within",
      `Product A,${await one("sum(amount)", `${path} and product = 'Product A'`)},2024 / pro`,
    ]);
    await tile(page, "Matrix").getByRole("button", { name: "free" }).click();
    await tile(page, "Tree").locator(".empty").waitFor();
    expect(await rowsBehind(page, "Tree")).toBe("0 rows");
  });

  test("a matrix's cell opens its rows, and its CSV has the totals", async () => {
    const page = await open(withFilters(url, { day: { from: "2024-02-07", to: "2024-02-29" } }));
    const range = "day between '2024-02-07' and '2024-02-29'";
    const total = await one("sum(amount)", range);
    expect((await csv(page, "Matrix")).at(-1)).toBe(`Total,${total},${total}`);
    await tile(page, "Matrix").locator("tbody td").first().click();
    await page
      .getByRole("dialog")
      .getByText(`of ${await one("count(*)", `${range} and plan = 'free'`)}`)
      .waitFor();
  });

  test("a shared axis keeps its currency, a pie repeats no colour, and a treemap cuts no figure", async () => {
    const page = await open(url);
    const texts = (title) =>
      tile(page, title)
        .locator(".plot text")
        .evaluateAll((all) =>
          all.filter((text) => text.getBoundingClientRect().width > 0).map((text) => text.textContent),
        );
    await eventually(() => texts("Synced")).toContain("$600");

    const swatches = await tile(page, "Pie")
      .locator(".swatch")
      .evaluateAll((all) => all.map((each) => each.style.background));
    const colors = swatches.filter((color) => color.includes("series"));
    expect([colors.length, new Set(colors).size]).toEqual([10, 10]);

    await eventually(() => texts("Slivers")).toContain("$4.91M");
    expect((await texts("Slivers")).filter((text) => text.startsWith("$"))).toEqual(["$4.91M"]);
    expect(await texts("Treemap")).toEqual(expect.arrayContaining(["$1.8M", "$471K"]));
  });
});
