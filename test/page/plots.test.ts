import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { about, allDrawn, choose, eventually, tile, useHarness, withFilters } from "./harness.ts";

const islet = useHarness();
const STAGES = ["visit", "cart", "checkout", "paid"];
const usd = { kind: "currency", currency: "USD" };
const main = {
  sql: "select * from sales",
  dimensions: { day: { type: "date" }, region: {}, plan: {}, product: {}, stage: {} },
  measures: {
    revenue: { agg: "sum", column: "amount", unit: usd },
    profit: { agg: "sum", unit: usd },
    orders: { agg: "count" },
    customers: { agg: "count_distinct", column: "customer" },
  },
};
const byPlan = { type: "stacked", series: "plan", measure: "revenue" };
const tiles = [
  { type: "filter", dimension: "region" },
  { ...byPlan, title: "Stacked", x: "day:month" },
  { ...byPlan, title: "Percent", x: "day:month", stack: "percent", chart: "area" },
  { ...byPlan, title: "Many", x: "stage", series: "product" },
  { type: "combo", title: "Combo", x: "day:month", measure: "revenue", measure2: "customers" },
  { type: "pie", title: "Pie", x: "product", measure: "revenue", limit: 3 },
  { type: "donut", title: "Donut", x: "plan", measure: "orders", limit: 2, other: true },
  { type: "gauge", title: "Gauge", measure: "customers", max: 600, target: 450 },
  { type: "scatter", title: "Scatter", point: "product", x_measure: "revenue", y_measure: "customers" },
  { type: "treemap", title: "Treemap", x: "product", measure: "revenue", limit: 12 },
  { type: "waterfall", title: "Waterfall", x: "plan", measure: "profit" },
  { type: "funnel", title: "Funnel", x: "stage", measure: "customers", stages: [...STAGES, "renewed"] },
  { type: "chart", title: "Viewed", chart: "bar", x: "product", measure: "orders", viewer: ["sort", "limit"] },
  { type: "pie", title: "Losses", x: "plan", measure: "profit", limit: 1 },
  { ...byPlan, title: "Stacked losses", x: "stage", measure: "profit" },
  { type: "combo", title: "Synced", x: "plan", measure: "revenue", measure2: "profit", chart2: "bar", axis_sync: true },
];

beforeAll(async () => {
  await islet.connect("files", { delivery: "in-file" });
  await islet.sql`create table sales as select date '2026-01-01' + i % 181 as day, region, plan, amount,
      'Product ' || chr(65 + floor(sqrt(i * 31 % 196))::int) as product, i * i % 997 as customer,
      (array['visit', 'cart', 'checkout', 'paid', 'spam'])[5 - floor(sqrt(i * 13 % 23))::int] as stage,
      case plan when 'free' then -amount / 4 else amount / 2 end::numeric(9, 2) as profit
    from generate_series(1, 3000) i, lateral (select (array['apac', 'eu', 'us'])[1 + i % 3] as region,
      (array['free', 'pro', 'team', 'trial'])[1 + i / 7 % 4] as plan, (i * 7919 % 100003 / 100.0)::numeric(9, 2) as amount) drawn
    where not (region = 'eu' and plan = 'free')`;
});

/** Each row's label, and the raw value of each figure. */
const values = (page, title) =>
  tile(page, title)
    .locator("tbody tr, tfoot tr")
    .evaluateAll((rows) =>
      rows.map((row) =>
        [...row.children]
          .filter((cell) => cell.textContent !== "")
          .map((cell) => (cell.tagName === "TH" ? cell.textContent : JSON.parse(cell.dataset.value))),
      ),
    );

const MONTH = "to_char(date_trunc('month', day), 'Mon YYYY')";
const BY_MONTH = "group by date_trunc('month', day) order by date_trunc('month', day)";

/** What PostgreSQL says that each tile's table holds. */
async function expected(where) {
  const ask = async (sql) =>
    (await islet.sql.unsafe(`with s as (select * from sales where ${where}) ${sql}`).values()).map((row) =>
      row.map((cell) => (cell === null || Number.isNaN(Number(cell)) ? cell : expect.closeTo(Number(cell), 9))),
    );
  const split = async (column, order) =>
    (await ask(`select ${column} from s group by 1 order by ${order} limit 10`))
      .map(([member]) => `sum(amount) filter (where ${column} = '${member}')`)
      .join();
  const parts = async (column, figure, limit, other) => {
    const top = `(select ${column} from s group by 1 order by ${figure} desc, 1 limit ${limit})`;
    const share = `${figure}, ${figure}::numeric / (select ${figure} from s)`;
    return [
      ...(await ask(`select ${column}, ${share} from s where ${column} in ${top} group by 1 order by 2 desc, 1`)),
      ...(other ? await ask(`select 'Other', ${share} from s where ${column} not in ${top}`) : []),
      ...(await ask(`select 'Total', ${figure} from s`)),
    ];
  };
  const stacked = await ask(`select ${MONTH}, ${await split("plan", "1")}, sum(amount) from s ${BY_MONTH}`);
  return {
    Stacked: stacked,
    Percent: stacked,
    Many: await ask(
      `select stage, ${await split("product", "sum(amount) desc")}, sum(amount) from s group by 1 order by 1`,
    ),
    Combo: await ask(`select ${MONTH}, sum(amount), count(distinct customer) from s ${BY_MONTH}`),
    Synced: await ask("select plan, sum(amount), sum(profit) from s group by 1 order by 1"),
    Pie: await parts("product", "sum(amount)", 3, false),
    Donut: await parts("plan", "count(*)", 2, true),
    Treemap: await parts("product", "sum(amount)", 12, true),
    Gauge: await ask("select count(distinct customer), 0, 600, 450 from s"),
    Scatter: await ask("select product, sum(amount), count(distinct customer) from s group by 1 order by 2 desc"),
    Waterfall: await ask("select coalesce(plan, 'Total'), sum(profit) from s group by rollup (plan) order by plan"),
    Funnel: await ask(`select name, n, n::numeric / first_value(n) over w, n::numeric / lag(n) over w
      from unnest('{${STAGES},renewed}'::text[]) with ordinality t (name, place),
      lateral (select count(distinct customer) as n from s where stage = name) counted window w as (order by place)`),
  };
}

async function expectFigures(page, where) {
  for (const [title, rows] of Object.entries(await expected(where))) {
    await eventually(async () => ({ [title]: await values(page, title) })).toEqual({ [title]: rows });
  }
}

async function open(url) {
  const page = await islet.newPage({ viewport: { width: 1280, height: 900 } });
  await page.goto(url);
  await allDrawn(page);
  return page;
}

async function clickPlot(page, title, across, down) {
  const plot = tile(page, title).locator(".plot:has(svg)");
  const { width, height } = await plot.boundingBox();
  await plot.click({ position: { x: width * across, y: height * down } });
}

const fragment = (page) => decodeURIComponent(new URL(page.url()).hash.replaceAll("+", " "));
const urls = {};

describe.each([
  ["served", "shop", {}, 1],
  ["in-file", "files", { mode: "rows" }, 0],
])("%s", (name, connection, mode, requestsPerClick) => {
  beforeAll(async () => {
    urls[name] = await islet.publish(name, { source: { connection }, datasets: { main: { ...main, ...mode } }, tiles });
  });

  test("every plot shows PostgreSQL's figures, before and after a filter", async () => {
    const page = await open(urls[name]);
    await expectFigures(page, "true");
    expect(await page.locator(".drawn .plot svg").count()).toBe(12);
    const requests = [];
    page.on("request", (request) => request.postData()?.includes('"revenue"') && requests.push(request));
    await choose(page, "Region", "eu");
    await expectFigures(page, "region = 'eu'");
    expect(requests).toHaveLength(requestsPerClick);
  });
});

test("the first figures need no script, and the whole page is under 300 KB", async () => {
  const plain = await islet.newPage({ javaScriptEnabled: false });
  await plain.goto(urls.served);
  await expectFigures(plain, "true");

  const page = await islet.newPage();
  const bodies = [];
  page.on("response", (response) => response.url().includes("/status") || bodies.push(response.body()));
  await page.goto(urls.served);
  await allDrawn(page);
  const bytes = (await Promise.all(bodies)).reduce((sum, body) => sum + gzipSync(body).length, 0);
  expect(bytes).toBeLessThan(300_000);
});

test("a negative part, also one past the limit, leaves the table and says why", async () => {
  const page = await open(urls.served);
  for (const title of ["Losses", "Stacked losses"]) {
    expect(await tile(page, title).innerText()).toContain("has a negative value");
    expect(await tile(page, title).locator(".plot svg").count()).toBe(0);
  }
  expect(await tile(page, "Losses").innerText()).not.toContain("%");
  await choose(page, "Region", "eu");
  await tile(page, "Losses").locator(".plot svg").waitFor();
});

test("a picture out of sight is blank and not outdated, and ends as it would have been in sight", async () => {
  const labels = (page) => tile(page, "Donut").locator(".plot text").allTextContents();
  const page = await open(urls["in-file"]);
  await page.setViewportSize({ width: 1280, height: 300 });
  const unfiltered = await labels(page);
  const inFirstFrames = await page.evaluate(`(async () => {
    const seen = [];
    for (const region of ["us", "eu"]) {
      const handled = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
      location.hash = new URLSearchParams({ region: JSON.stringify({ in: [region] }) });
      await handled;
      do await new Promise(requestAnimationFrame); while (document.querySelector("[aria-busy=true]"));
      seen.push(document.querySelector(".donut .plot").innerHTML);
    }
    return seen;
  })()`);
  expect(inFirstFrames).toEqual(["", ""]);
  await allDrawn(page);
  expect(await labels(page)).not.toEqual(unfiltered);
  expect(await labels(page)).toEqual(await labels(await open(withFilters(urls.served, { region: { in: ["eu"] } }))));
});

test("a cut pie and a cut stack show what they leave out", async () => {
  const page = await open(urls.served);
  expect(await tile(page, "Pie").innerText()).toMatch(/Not shown.*top 3 of 14/s);
  expect(await tile(page, "Many").innerText()).toMatch(/Not shown.*top 10 of 14 series/s);
  expect(await about(page, tile(page, "Pie"))).toMatchObject({ Filters: "None." });
});

test("a donut's total stands clear of its caption", async () => {
  const texts = tile(await open(urls.served), "Donut").locator(".plot svg text");
  const figure = await texts.filter({ hasText: /\d/ }).boundingBox();
  const caption = await texts.filter({ hasText: "Total" }).boundingBox();
  expect(caption.y).toBeGreaterThanOrEqual(figure.y + figure.height);
});

test("a member keeps its colour when a filter removes the one before it", async () => {
  const colors = async (url) =>
    Object.fromEntries(
      await tile(await open(url), "Stacked")
        .locator(".legend li")
        .evaluateAll((items) => items.map((item) => [item.textContent, item.firstElementChild.style.background])),
    );
  const { free, ...others } = await colors(urls.served);
  expect(new Set([free, ...Object.values(others)]).size).toBe(4);
  expect(await colors(withFilters(urls.served, { region: { in: ["eu"] } }))).toEqual(others);
});

test("a click on a mark filters by it", async () => {
  const page = await open(urls.served);
  const [[product]] = await values(page, "Treemap");
  const [[plan]] = await values(page, "Donut");
  for (const [title, across, down, filter] of [
    ["Treemap", 0.05, 0.2, `product={"in":["${product}"]}`],
    ["Pie", 0.55, 0.3, `product={"in":["${product}"]}`],
    ["Donut", 0.85, 0.5, `plan={"in":["${plan}"]}`],
    ["Funnel", 0.5, 0.3, 'stage={"in":["cart"]}'],
    ["Waterfall", 0.35, 0.5, 'plan={"in":["pro"]}'],
    ["Percent", 0.5, 0.15, 'plan={"in":["trial"]}'],
  ]) {
    await clickPlot(page, title, across, down);
    await eventually(async () => [title, fragment(page)]).toEqual([title, `#${filter}`]);
    await page.goBack();
    await page.locator('#tiles[aria-busy="false"]').waitFor();
  }
});

test("a reader's sort and limit are asked of the engine, and survive a reload", async () => {
  const page = await open(urls.served);
  const rows = await islet.sql`select product, count(*)::int from sales group by 1 order by 2 desc, 1 limit 5`.values();
  await tile(page, "Viewed").getByLabel("Sort").selectOption({ label: "Highest first" });
  await tile(page, "Viewed").getByLabel("Show", { exact: true }).selectOption({ label: "5" });
  await eventually(() => values(page, "Viewed")).toEqual([...rows]);
  await page.reload();
  await eventually(() => values(page, "Viewed")).toEqual([...rows]);
  expect(await tile(page, "Viewed").innerText()).toContain("top 5 of 14");
});

test("a click on a part of a stack opens its rows", async () => {
  const drilled = { ...byPlan, title: "Stack", x: "region", stack: "percent", drill: "main" };
  const page = await islet.newPage();
  await page.goto(await islet.publish("drilled", { datasets: { main }, tiles: [drilled] }));
  await page.locator(".drawn").waitFor();
  await clickPlot(page, "Stack", 0.52, 0.15);
  const [{ count }] = await islet.sql`select count(*) from sales where region = 'eu' and plan = 'trial'`;
  await eventually(() => page.getByRole("dialog").innerText()).toContain(count);
});

test("short labels in capitals, or leaning, are not cut", async () => {
  const sql = `select (array['GOOG', 'AMZN', 'WWWW'])[1 + i % 3] as symbol, 100 + i as minutes, i
    from generate_series(1, 30) i`;
  const bars = { type: "chart", measure: "i", w: 6 };
  const url = await islet.publish("labels", {
    datasets: { main: { sql, dimensions: { symbol: {}, minutes: {} }, measures: { i: { agg: "sum" } } } },
    tiles: [
      { ...bars, title: "Rows", chart: "hbar", x: "symbol" },
      { ...bars, title: "Leaning", chart: "bar", x: "minutes" },
    ],
  });
  const page = await islet.newPage({ viewport: { width: 1280, height: 900 } });
  await page.goto(url);
  const labels = (title) => tile(page, title).locator(".plot svg text").allTextContents();
  await eventually(() => labels("Rows")).toEqual(expect.arrayContaining(["GOOG", "AMZN", "WWWW"]));
  await eventually(() => labels("Leaning")).toEqual(expect.arrayContaining(["101", "120", "130"]));
});

test("a page whose only picture is a gauge doesn't load the chart library", async () => {
  const gauge = tiles.find(({ type }) => type === "gauge");
  const chunks = async (url) => {
    const page = await islet.newPage();
    const requested = [];
    page.on("request", (request) => request.url().includes("/assets/plots.js") && requested.push(request));
    await page.goto(url);
    await page.locator("html.live").waitFor();
    await choose(page, "Region", "eu");
    return requested.length;
  };
  expect(await chunks(urls.served)).toBe(1);
  expect(await chunks(await islet.publish("gauged", { datasets: { main }, tiles: [tiles[0], gauge] }))).toBe(0);
});

test("a whole takes only sums and counts, and no stock across its periods", async () => {
  const measures = {
    ...main.measures,
    margin: { ratio: { num: "profit", den: "revenue" } },
    level: { agg: "sum", column: "amount", stock: true },
  };
  const refused = [
    { type: "pie", x: "plan", measure: "customers" },
    { type: "donut", x: "plan", measure: "margin" },
    { type: "treemap", x: "day", measure: "level" },
    { type: "waterfall", x: "day:month", measure: "level" },
    { type: "stacked", x: "plan", series: "day:year", measure: "level" },
    { type: "gauge", measure: "orders", max: 0 },
    { type: "funnel", x: "stage", measure: "orders", stages: ["cart", "cart"] },
  ];
  const fine = [
    { type: "stacked", x: "day:month", series: "plan", measure: "level" },
    { type: "pie", x: "plan", measure: "level" },
  ];
  const spec = { datasets: { main: { ...main, measures } }, tiles: [...refused, ...fine] };
  const { problems } = await islet.submit("wholes", spec).catch((error) => JSON.parse(error.message));
  expect(problems.map(({ code, path }) => `${code} ${path}`)).toEqual([
    ...[0, 1, 2, 3, 4].map((index) => `non_additive /tiles/${index}/measure`),
    "schema /tiles/5/max",
    "schema /tiles/6/stages/1",
  ]);
});
