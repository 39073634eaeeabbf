import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { choose, eventually, figure, holdFigures, rows, tile, useHarness, withFilters } from "./harness.ts";

const islet = useHarness();

const revenue = { agg: "sum", column: "amount", unit: { kind: "currency", currency: "USD" } };
const dollars = (amount) => new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" }).format(amount);
const count = (number) => Number(number).toLocaleString("en-US");

async function open(url, options?) {
  const page = await islet.newPage(options);
  await page.goto(url);
  return page;
}

describe("a shop", () => {
  let url: string;
  const revenueWhere = async (condition) =>
    dollars((await islet.sql.unsafe(`select sum(amount) from orders where ${condition}`))[0].sum);

  beforeAll(async () => {
    await islet.sql`create table orders as select date '2023-12-01' + i % 91 as day, (array['apac', 'eu', 'us'])[1 + i % 3] as region,
      'Product ' || i % 20003 as product, i * 7 % 1009 as customer, ((i * 7919 % 100003) / 100.0)::numeric(9, 2) as amount
      from generate_series(1, 50000) i`;
    url = await islet.publish("shop", {
      datasets: {
        main: {
          sql: "select * from orders",
          dimensions: { day: { type: "date" }, region: {}, product: {} },
          measures: { revenue, customers: { agg: "count_distinct", column: "customer" } },
        },
        targets: {
          sql: "select 'all' as team, 5 as target",
          dimensions: { team: {} },
          measures: { target: { agg: "sum" } },
        },
      },
      tiles: [
        { type: "filter", dimension: "day", range: true },
        { type: "filter", dimension: "region" },
        { type: "filter", dimension: "product", multi: true },
        { type: "kpi", measure: "revenue" },
        { type: "kpi", dataset: "targets", measure: "target" },
        { type: "chart", title: "Regions", chart: "bar", x: "region", measure: "revenue", cross_filter: true },
        { type: "chart", title: "Months", chart: "line", x: "day:month", measure: "revenue", cross_filter: true },
        {
          type: "table",
          title: "Top",
          columns: ["product", "customers"],
          sort: "customers:desc",
          limit: 2,
          other: true,
        },
      ],
    });
  });

  test("the first figures are in the HTML", async () => {
    const page = await open(url, { javaScriptEnabled: false });
    expect(await figure(page, "Revenue")).toBe(await revenueWhere("true"));
    expect(
      await tile(page, "Regions")
        .getByText(await revenueWhere("region = 'eu'"))
        .isVisible(),
    ).toBe(true);
    expect(await page.locator("#age time").isVisible()).toBe(true);
  });

  test("the page is sandboxed, asks nothing at first, and weighs under 300 KB with its charts", async () => {
    const page = await islet.newPage();
    const responses = [];
    page.on("response", (response) => responses.push(response));
    await page.goto(url);
    await page.locator(".drawn .plot svg").first().waitFor();
    expect(await page.evaluate("origin")).toBe("null");
    expect(responses.filter((response) => response.url().endsWith("/query"))).toEqual([]);
    const bodies = await Promise.all(responses.map((response) => response.body()));
    expect(responses.filter((response) => /island|panel|duckdb/.test(new URL(response.url()).pathname))).toEqual([]);
    expect(bodies.join()).not.toMatch(/ZodError|manifest\.json/);
    expect(bodies.reduce((bytes, body) => bytes + gzipSync(body).length, 0)).toBeLessThan(300_000);
  });

  test("Other and the total are counted again, and the cut is named", async () => {
    const page = await open(url);
    const shown = await rows(page, "Top");
    const top = shown.slice(0, 2).map(([product]) => product);
    const [{ other, total }] = await islet.sql`select count(distinct customer) as total,
      count(distinct customer) filter (where product <> all(${top})) as other from orders`;
    expect(shown.slice(2)).toEqual([
      ["Other", count(other)],
      ["Total", count(total)],
    ]);
    expect(await tile(page, "Top").innerText()).toContain("2 of 20,003");
  });

  test("a click is one request; Back and Reset undo it; a tile out of its reach says so", async () => {
    const page = await open(url);
    await page.getByRole("button", { name: "Region All" }).click();
    await page.getByRole("radio", { name: "eu" }).waitFor();
    const methods = [];
    page.on("request", (request) => request.url().endsWith("/query") && methods.push(request.method()));
    await page.getByRole("radio", { name: "eu" }).click();
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("region = 'eu'"));
    expect(methods).toEqual(["POST"]);
    expect(await tile(page, "Target").innerText()).toContain("Not filtered by Region");

    await page.goBack();
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("true"));
    await page.goForward();
    await page.getByRole("button", { name: "Reset filters" }).click();
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("true"));
    expect(page.url()).toBe(url);
  });

  test("a click on a mark filters by it, within the date range", async () => {
    const page = await open(withFilters(url, { day: { from: "2024-01-20" } }));
    await tile(page, "Regions").locator(".plot svg").waitFor();
    await tile(page, "Regions").locator(".plot").click();
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("region = 'eu' and day >= '2024-01-20'"));
    await tile(page, "Months")
      .locator(".plot:has(svg)")
      .click({ position: { x: 90, y: 100 } });
    const january = await revenueWhere("region = 'eu' and day between '2024-01-20' and '2024-01-31'");
    await eventually(() => figure(page, "Revenue")).toBe(january);
    expect((await rows(page, "Months"))[0]).toEqual(["Jan 2024", january]);
  });

  test("a chart's members can be chosen from the keyboard, in its table of values", async () => {
    const page = await open(url);
    await tile(page, "Months").getByRole("button", { name: "Show values as a table" }).waitFor();
    await tile(page, "Months").getByRole("button", { name: "Show values as a table" }).press("Enter");
    // Past the About button and the table itself, to its first member.
    for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("day < '2024-01-01'"));
    expect(await page.locator("[aria-pressed=true]:focus").innerText()).toBe("Dec 2023");
  });

  test("20,000 members are searched on the server, from the keyboard", async () => {
    const page = await open(url);
    await page.getByRole("button", { name: "Product All" }).press("Enter");
    await page.getByText("200 of 20,003").waitFor();
    await page.keyboard.type("DUCT 1999");
    await eventually(() => page.getByRole("checkbox").count()).toBe(11);
    for (const key of ["ArrowDown", "Space", "ArrowDown", "Space", "Escape"]) await page.keyboard.press(key);
    await eventually(() => figure(page, "Revenue")).toBe(
      await revenueWhere("product in ('Product 1999', 'Product 19990')"),
    );
    expect(await page.locator(":focus").innerText()).toContain("Product 1999, Product 19990");
  });

  test.each(["Europe/Berlin", "America/Los_Angeles"])("a reader in %s gets the days they pick", async (timezoneId) => {
    const page = await open(url, { timezoneId });
    await page.getByRole("button", { name: "Day All" }).click();
    await page.getByLabel("From").fill("2024-01-01");
    await page.getByLabel("From").press("Enter");
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("day >= '2024-01-01'"));
    expect(await page.getByRole("button", { name: "Day From Jan 1, 2024" }).isVisible()).toBe(true);
    expect((await rows(page, "Months")).map(([month]) => month)).toEqual(["Jan 2024", "Feb 2024"]);
  });

  test("a preset counts back from today", async () => {
    const page = await islet.newPage();
    await page.clock.setFixedTime("2024-02-10T12:00:00Z");
    await page.goto(url);
    await choose(page, "Day", "Last 7 days");
    await eventually(() => figure(page, "Revenue")).toBe(
      await revenueWhere("day between '2024-02-03' and '2024-02-09'"),
    );
  });

  test("a filtered link never shows the first view, with or without its script", async () => {
    const link = withFilters(url, { region: { in: ["us"] } });
    const scriptless = await islet.newPage();
    await scriptless.route("**/assets/*", (route) => route.abort());
    await scriptless.goto(link);
    expect(await scriptless.locator(".figure:visible, td:visible").count()).toBe(0);

    const page = await islet.newPage();
    const release = await holdFigures(page, "us");
    await page.goto(link);
    await page.getByRole("button", { name: "Region us" }).waitFor();
    expect(await page.locator(".figure:visible, td:visible, .plot:visible").count()).toBe(0);
    const download = tile(page, "Revenue").getByRole("button", { name: "Download as CSV" });
    expect(await download.count()).toBe(0);
    release();
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("region = 'us'"));
    expect(await download.count()).toBe(1);
  });

  test("the newest click wins over a slow one", async () => {
    const page = await open(url);
    const release = await holdFigures(page, "eu");
    const dropped = page.waitForEvent("requestfailed");
    await choose(page, "Region", "eu");
    expect(await figure(page, "Revenue")).toBeUndefined();
    await choose(page, "Region", "us");
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("region = 'us'"));
    release();
    await dropped;
    expect(await figure(page, "Revenue")).toBe(await revenueWhere("region = 'us'"));
  });

  test("after a failed request no old figure is left, and the page recovers by itself", async () => {
    const page = await open(url);
    await page.route("**/query", (route) =>
      route.request().postData().includes('"eu"') ? route.abort() : route.continue(),
    );
    await choose(page, "Region", "eu");
    await page.getByRole("button", { name: "Try again" }).waitFor();
    expect(await page.locator(".figure, td, .plot").count()).toBe(0);
    await page.unrouteAll();
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("region = 'eu'"));
    await eventually(() => page.locator(".drawn .plot svg").count()).toBe(2);
  });

  test.each([
    ["a snapshot that is gone", (body) => body.replace(/"snapshot":"[^"]+"/, '"snapshot":"gone"'), 0],
    ["a refused query", (body) => body.replace('"target"', '"undeclared"'), 1],
  ])("%s doesn't take the page down", async (_, spoil, failedTiles) => {
    const page = await open(url);
    await page.route("**/query", (route) => route.continue({ postData: spoil(route.request().postData()) }));
    await choose(page, "Region", "eu");
    await eventually(() => figure(page, "Revenue")).toBe(await revenueWhere("region = 'eu'"));
    expect(await page.locator(".failed").count()).toBe(failedTiles);
  });

  test("a limit with a series keeps whole members, past 10,000 pairs too", async () => {
    const chart = { type: "chart", title: "Top", chart: "bar", x: "product", series: "region", measure: "revenue" };
    const link = await islet.publish("series", {
      datasets: {
        main: { sql: "select * from orders", dimensions: { region: {}, product: {} }, measures: { revenue } },
      },
      tiles: [{ ...chart, sort: "value-desc", limit: 3, other: true }],
    });
    const expected = await islet.sql`with top as (
        select product, sum(amount) as total from orders group by 1 order by 2 desc, product collate "C" limit 3)
      select coalesce(top.product, 'Other'), sum(amount) filter (where region = 'apac') as a,
        sum(amount) filter (where region = 'eu') as b, sum(amount) filter (where region = 'us') as c
      from orders left join top using (product) group by top.product, total
      order by total desc nulls last, top.product collate "C"`.values();
    const page = await open(link);
    await eventually(() => rows(page, "Top")).toEqual(
      expected.map(([product, ...sums]) => [product, ...sums.map((sum) => (sum === null ? "-" : dollars(sum)))]),
    );
  });
});

describe("awkward data", () => {
  const MARKUP = `</script><img src=x onerror="document.title='run'">`;
  let url: string;

  beforeAll(async () => {
    await islet.sql`create table odd (day date, tag text, big bigint, amount numeric)`;
    await islet.sql`insert into odd values ('2026-03-02', null, 9007199254740992, 0.10), ('2026-03-16', '', 9007199254740993, 0.20),
      (null, 'null', null, 4), (null, ${MARKUP}, null, 8)`;
    url = await islet.publish("odd", {
      title: MARKUP,
      description: MARKUP,
      source: { timezone: "America/New_York" },
      theme: { accent: "#008040", font: "Georgia", mode: "dark", density: "compact" },
      layout: { max_width: 900 },
      datasets: {
        main: {
          sql: "select * from odd",
          dimensions: { day: { type: "date" }, tag: {} },
          measures: { big: { agg: "sum" }, amount: { agg: "sum" }, records: { agg: "count", label: MARKUP } },
        },
      },
      tiles: [
        { type: "filter", dimension: "tag", multi: true },
        { type: "kpi", measure: "big" },
        { type: "kpi", measure: "amount", note: MARKUP },
        { type: "chart", title: "Weeks", chart: "line", x: "day:week", measures: ["records", "amount"] },
        { type: "chart", title: "Tags", chart: "hbar", x: "tag", measure: "records", cross_filter: true },
        { type: "table", title: MARKUP, columns: ["tag", "records"] },
        { type: "text", body: `**Bold** ${MARKUP} [link](javascript:alert(1))` },
      ],
    });
  });

  test("every digit shows, and an empty week keeps its place", async () => {
    const page = await open(url, { timezoneId: "America/New_York" });
    await tile(page, "Weeks").locator(".plot svg").waitFor();
    expect(await figure(page, "Big")).toBe("18,014,398,509,481,985");
    expect(await rows(page, "Weeks")).toEqual([
      ["Mar 2, 2026", "1", "0.1"],
      ["Mar 9, 2026", "0", "-"],
      ["Mar 16, 2026", "1", "0.2"],
      ["(no value)", "2", "12"],
    ]);
  });

  test.each([
    ["(no value)", "0.1"],
    ["(empty)", "0.2"],
    ["null", "4"],
  ])("the member %s is itself, also after a reload", async (member, amount) => {
    const page = await open(url);
    await choose(page, "Tag", member);
    await eventually(() => figure(page, "Amount")).toBe(amount);
    await page.reload();
    await eventually(() => figure(page, "Amount")).toBe(amount);
  });

  test("markup stays text, in tooltips, menus and links too", async () => {
    const page = await open(url);
    await tile(page, "Tags").locator(".plot svg").waitFor();
    const plot = tile(page, "Tags").locator(".plot");
    const { width, height } = await plot.boundingBox();
    await plot.hover({ position: { x: width * 0.7, y: (height * 1.5) / 4 } });
    await eventually(() => page.locator(".tip").innerText()).toMatch(/^<\/script><img[\s\S]+<\/script><img/);
    await choose(page, "Tag", MARKUP);
    await eventually(() => figure(page, "Amount")).toBe("8");
    await page.reload();
    await eventually(() => figure(page, "Amount")).toBe("8");
    expect(await page.locator("img, a[href^=javascript]").count()).toBe(0);
    expect(await page.locator(".prose strong").innerText()).toBe("Bold");
    expect(await page.title()).toBe(MARKUP);
  });

  test("the theme and the width are the author's, and a phone needs no sideways scroll", async () => {
    const page = await open(url, { colorScheme: "light" });
    const style = await page.locator("main").evaluate((main) => {
      const { width, fontFamily, colorScheme } = getComputedStyle(main);
      return { width, font: fontFamily.split(",")[0], colorScheme };
    });
    expect(style).toEqual({ width: "900px", font: "Georgia", colorScheme: "dark" });
    await page.setViewportSize({ width: 360, height: 700 });
    await eventually(() => page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  });
});

test("an open page follows its dashboard from Updating to deletion", async () => {
  const { sql } = islet;
  await sql`create table sales as select * from (values ('eu', 10.25), ('us', 20.50), ('eu', 5)) t (region, amount)`;
  // The seed stops at 100,000 rows. Only a refresh gets to the last, which waits for the test's lock.
  await sql`create view gated as select * from sales union all select 'us', 0 from generate_series(1, 100100) i
    where case when i < 100100 then true else pg_advisory_xact_lock_shared(1)::text = '' end`;
  const spec = {
    datasets: { main: { sql: "select * from gated", dimensions: { region: {} }, measures: { revenue } } },
    tiles: [
      { type: "filter", dimension: "region" },
      { type: "kpi", measure: "revenue" },
    ],
  };
  const europe = async () => dollars((await sql`select sum(amount) from sales where region = 'eu'`)[0].sum);

  const page = await islet.newPage();
  await sql.begin(async (gate) => {
    await gate`select pg_advisory_xact_lock(1)`;
    await page.goto(await islet.submit("sales", spec));
    await page.waitForResponse("**/status");
    expect(await page.getByRole("heading", { name: "Updating" }).isVisible()).toBe(true);
  });
  await choose(page, "Region", "eu");
  await eventually(() => figure(page, "Revenue")).toBe(await europe());

  await sql`insert into sales values ('eu', 100), ('apac', 1)`;
  await islet.call("POST", "/v1/dashboards/sales/refresh", {});
  await eventually(() => figure(page, "Revenue")).toBe(await europe());
  await page.getByRole("button", { name: "Region eu" }).click();
  await page.getByRole("radio", { name: "apac" }).waitFor();

  await islet.submit("sales", { ...spec, tiles: [{ type: "kpi", measure: "revenue", title: "Takings" }] });
  await eventually(() => figure(page, "Takings")).toBe(await europe());

  await sql`drop view gated`;
  await islet.call("POST", "/v1/dashboards/sales/refresh", {});
  await page.getByText("may be out of date").waitFor();
  expect(await figure(page, "Takings")).toBe(await europe());

  await islet.call("DELETE", "/v1/dashboards/sales");
  await page.getByText("no longer active").waitFor();
});
