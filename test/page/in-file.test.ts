import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { about, choose, eventually, figure, rows, tile, useHarness } from "./harness.ts";

const islet = useHarness();

const MODES = ["cube", "lattice", "hybrid", "rows"];
const source = { connection: "files" };
const dimensions = { region: { domains: ["apac", "eu", "us"] }, plan: { domains: ["free", "pro", "team", "trial"] } };
const revenue = { agg: "sum", column: "amount", unit: { kind: "currency", currency: "USD" } };
const customers = { agg: "count_distinct", column: "customer" };
const filters = [
  { type: "filter", dimension: "region" },
  { type: "filter", dimension: "plan", multi: true },
];

const dollars = (amount) => new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" }).format(amount);
const truth = async (aggregate, where = "true", table = "sales") =>
  (await islet.sql.unsafe(`select (${aggregate})::text as value from ${table} where ${where}`))[0].value;
const revenueWhere = async (where?, table?) => dollars(await truth("sum(amount)", where, table));
const customersWhere = (where?) => truth("count(distinct customer)", where);

function dataset(mode, table = "sales") {
  const measures = mode === "cube" ? { revenue } : { revenue, customers };
  return { mode, sql: `select region, plan, customer, amount from ${table}`, dimensions, measures };
}

/** The addresses that a page asks for from now on, apart from its status. */
function requestsOf(page: Page) {
  const urls: string[] = [];
  page.on("request", (request) => request.url().endsWith("/status") || urls.push(request.url()));
  return urls;
}

async function open(url, options?) {
  const page = await islet.newPage(options);
  await page.goto(url);
  await page.waitForFunction(() => performance.getEntriesByName("islet:ready").length > 0);
  return page;
}

let folder: string;
async function exported(slug, query = "") {
  const path = join(folder, `${slug}.html`);
  const text = await islet.text("GET", `/v1/dashboards/${slug}/file${query}`);
  await writeFile(path, text);
  return { text, url: pathToFileURL(path).href };
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "islet-files-"));
  await islet.connect("files", { delivery: "in-file" });
  await islet.sql`create table sales as select (array['apac', 'eu', 'us'])[1 + i % 3] as region,
    (array['free', 'pro', 'team', 'trial'])[1 + i / 7 % 4] as plan, i * i % 997 as customer,
    ((i * 7919 % 100003) / 100.0)::numeric(9, 2) as amount from generate_series(1, 3000) i`;
});
afterAll(() => rm(folder, { recursive: true, force: true }));

describe("the four modes", () => {
  let url: string;
  beforeAll(async () => {
    const ranked = { dataset: "lattice", sort: "value-desc", type: "chart", chart: "bar", x: "region" };
    const table = { dataset: "lattice", type: "table", columns: ["region", "revenue", "customers"] };
    url = await islet.publish("modes", {
      source,
      datasets: Object.fromEntries(MODES.map((mode) => [mode, dataset(mode)])),
      tiles: [
        ...filters,
        ...MODES.map((mode) => ({ type: "kpi", dataset: mode, measure: "revenue", title: `${mode} revenue` })),
        ...MODES.slice(1).map((mode) => ({ type: "kpi", dataset: mode, measure: "customers", title: mode })),
        { ...ranked, title: "Regions", measure: "revenue" },
        { ...ranked, title: "Ranked", measure: "customers" },
        { ...ranked, title: "Top chart", measure: "customers", limit: 2 },
        { ...table, title: "All" },
        { ...table, title: "Top table", sort: "customers:desc", limit: 2 },
      ],
    });
  });

  async function clickThrough(page: Page) {
    await page.locator(".drawn .plot svg").first().waitFor();
    await page.context().setOffline(true);
    const requests = requestsOf(page);
    await choose(page, "Region", "eu");
    for (const mode of MODES) {
      await eventually(() => figure(page, `${mode} revenue`)).toBe(await revenueWhere("region = 'eu'"));
    }
    for (const mode of MODES.slice(1)) expect(await figure(page, mode)).toBe(await customersWhere("region = 'eu'"));

    await choose(page, "Plan", "pro");
    await choose(page, "Plan", "team");
    const several = "region = 'eu' and plan in ('pro', 'team')";
    for (const mode of MODES) await eventually(() => figure(page, `${mode} revenue`)).toBe(await revenueWhere(several));
    for (const mode of ["hybrid", "rows"]) expect(await figure(page, mode)).toBe(await customersWhere(several));
    expect(await figure(page, "lattice")).toBe("-");
    expect(requests).toEqual([]);
    expect(await page.evaluate(() => performance.getEntriesByName("islet:answer").length)).toBeGreaterThan(0);
  }

  test("at the link, offline, a click gives the right figures with no request", async () => {
    const page = await islet.newPage();
    const loaded = requestsOf(page);
    await page.goto(url);
    await page.waitForFunction(() => performance.getEntriesByName("islet:ready").length > 0);
    await clickThrough(page);
    expect(loaded.filter((address) => /duckdb|panel|query/.test(address))).toEqual([]);
  });

  test("an engine that could not be loaded is tried again", async () => {
    const page = await islet.newPage();
    await page.route("**/assets/island-*", (route) => route.abort());
    await page.goto(url);
    await page.locator("html.live").waitFor();
    await page.evaluate(`location.hash = 'region={"in":["eu"]}'`);
    await page.getByRole("button", { name: "Try again" }).waitFor();
    await page.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).click();
    await eventually(() => figure(page, "rows revenue")).toBe(await revenueWhere("region = 'eu'"));
  });

  test("the exported file does the same from disk, holds no link, and tells its age", async () => {
    const file = await exported("modes");
    expect(file.text).not.toContain(new URL(url).pathname.split("/").at(-1));
    expect(file.text).not.toContain("from sales");
    const page = await islet.newPage({ offline: true });
    const requests = requestsOf(page);
    await page.goto(file.url);
    await clickThrough(page);
    await page.getByText("Explore with SQL").click();
    expect(await page.locator("#explore").innerText()).toContain("needs the dashboard's link");
    expect(requests).toEqual([file.url]);

    await page.clock.setFixedTime(Date.now() + 3.5 * 86_400_000);
    await page.reload();
    expect(await page.locator("#age").innerText()).toContain("Updated 3 days ago");
  });

  test("what a lattice can't give is a dash with its reason, and ranks nothing", async () => {
    const page = await open(url);
    expect(await rows(page, "Top table")).toHaveLength(3);
    await choose(page, "Plan", "pro");
    await choose(page, "Plan", "team");
    await eventually(() => figure(page, "lattice")).toBe("-");
    const several = "plan in ('pro', 'team')";
    expect((await rows(page, "All")).slice(2)).toEqual([
      ["us", await revenueWhere(`${several} and region = 'us'`), "-"],
      ["Total", await revenueWhere(several), "-"],
    ]);
    expect((await rows(page, "Ranked")).map(([, value]) => value)).toEqual(["-", "-", "-"]);
    expect(await tile(page, "Ranked").innerText()).toContain("Not ranked by Customers");
    for (const title of ["Top chart", "Top table"]) {
      expect(await rows(page, title)).toEqual([]);
      expect(await tile(page, title).innerText()).toContain("No ranking by Customers");
    }
    const reason = (await about(page, tile(page, "lattice")))["Shown as -"];
    expect(reason).toMatch(/\w+ \w+/);
    for (const title of ["lattice", "All", "Ranked", "Top chart", "Top table"]) {
      expect(await tile(page, title).innerText()).toContain(reason);
    }
  });
});

test("a hybrid's rows stay packed until a filter needs them, and a new snapshot arrives by itself", async () => {
  await islet.sql`create table growing as select * from sales`;
  const tiles = [...filters, { type: "kpi", measure: "customers" }];
  const url = await islet.publish("growing", { source, datasets: { main: dataset("hybrid", "growing") }, tiles });
  const page = await islet.newPage();
  await page.addInitScript(
    `window.decoded = []; const decode = atob; window.atob = (text) => (decoded.push(text), decode(text))`,
  );
  await page.goto(url);
  const unpacked = () =>
    page.evaluate<
      string[]
    >(`Object.entries(JSON.parse(JSON.parse(document.getElementById("page-data").textContent).island))
      .filter(([name, text]) => decoded.includes(text) && /rows/.test(name) && !/lattice/.test(name))`);

  await choose(page, "Plan", "pro");
  await eventually(() => figure(page, "Customers")).toBe(await customersWhere("plan = 'pro'"));
  expect(await unpacked()).toHaveLength(0);
  await choose(page, "Plan", "team");
  const before = await customersWhere("plan in ('pro', 'team')");
  await eventually(() => figure(page, "Customers")).toBe(before);
  expect(await unpacked()).toHaveLength(1);

  await page.evaluate("window.sameDocument = true");
  await islet.sql`insert into growing values ('eu', 'pro', 5000, 1)`;
  await islet.refresh("growing");
  await eventually(() => figure(page, "Customers")).toBe(String(Number(before) + 1));
  expect(await page.evaluate("window.sameDocument")).toBe(true);
});

test("a composite shows its lattice at once, fills in its detail, and keeps both on one snapshot", async () => {
  // The detail's statement waits for a lock when it is read whole, which holds up the refresh but not the publish.
  await islet.sql`create table mixed as select * from sales`;
  await islet.sql.unsafe(`create function gate() returns boolean language plpgsql stable as $$ begin
    if current_query() ~ 'limit [0-9]{8}' then perform pg_advisory_xact_lock_shared(7); end if;
    return true; end $$`);
  const gate = await islet.sql.reserve();
  await gate`select pg_advisory_lock(7)`;
  const detail = dataset("rows", "mixed where gate()");
  const url = await islet.submit("composite", {
    source,
    datasets: { main: dataset("lattice", "mixed"), detail: { ...detail, data: "parquet" } },
    tiles: [
      ...filters,
      { type: "kpi", title: "Summary", measure: "revenue" },
      { type: "kpi", title: "Detail", dataset: "detail", measure: "revenue" },
    ],
  });
  const page = await open(url);
  const both = async () => [await figure(page, "Summary"), await figure(page, "Detail")];
  const twice = async (where?) => Array(2).fill(await revenueWhere(where, "mixed"));
  expect(await figure(page, "Summary")).toBe(await revenueWhere());
  expect(await tile(page, "Detail").innerText()).toContain("Updating");
  await gate`select pg_advisory_unlock(7)`;
  gate.release();
  await eventually(both).toEqual(await twice());
  expect(await page.locator("#explore").count()).toBe(0);

  // With its status held back, the page can't know of the new snapshot, and must ask the server for the old one.
  await page.route("**/status", (route) => route.abort());
  const old = await twice("region = 'eu'");
  await islet.sql`insert into mixed values ('eu', 'pro', 1, 1000)`;
  await islet.refresh("composite");
  const asked = [];
  page.on("request", (request) => request.url().endsWith("/query") && asked.push(request.postDataJSON().queries));
  await choose(page, "Region", "eu");
  await eventually(both).toEqual(old);
  expect(asked).toEqual([[{ dataset: "detail", measures: ["revenue"] }]]);
  await page.unroute("**/status");
  await eventually(both).toEqual(await twice("region = 'eu'"));

  await page.context().setOffline(true);
  await choose(page, "Region", "us");
  await eventually(() => figure(page, "Summary")).toBe(await revenueWhere("region = 'us'"));
  expect(await tile(page, "Detail").innerText()).toContain("could not be loaded");
  await page.context().setOffline(false);
  await eventually(both).toEqual(await twice("region = 'us'"));

  const file = await open((await exported("composite", "?include_rows=true")).url, { offline: true });
  await choose(file, "Region", "apac");
  await eventually(() => figure(file, "Detail")).toBe(await revenueWhere("region = 'apac'"));
});

describe("Explore with SQL", () => {
  let url: string;
  beforeAll(async () => {
    await islet.sql`create table ledger as select date '2026-01-01' + i % 40 as day, i % 2 = 0 as paid,
      (array['<b>x</b>', '', null, 'it''s'])[1 + i % 4] as memo, i % 5 * 0.25 as band, 'who ' || i % 13 as payer,
      nullif(i, 7) + 90071992547409931.01 as amount, i / 3.0::float8 as weight from generate_series(1, 1200) i`;
    url = await islet.publish("ledger", {
      source,
      datasets: {
        main: {
          mode: "rows",
          sql: "select * from ledger",
          dimensions: { day: { type: "date" }, paid: {}, memo: {}, band: {} },
          measures: { amount: { agg: "sum" }, weight: { agg: "max" }, payers: { ...customers, column: "payer" } },
        },
      },
      tiles: [{ type: "kpi", measure: "payers" }],
    });
  });

  test("runs readers' SQL on exact values, from our own origin alone", async () => {
    const page = await open(url);
    const requests = requestsOf(page);
    const panel = page.locator("#explore");
    const start = async (sql) => {
      await panel.getByLabel("SQL").fill(sql);
      await panel.getByRole("button", { name: "Run" }).click();
    };
    const run = async (sql) => {
      await start(sql);
      await panel.getByRole("button", { name: "Stop" }).waitFor({ state: "hidden" });
      return panel
        .locator("tbody tr")
        .evaluateAll((found) => found.map((row) => [...row.children].map((cell) => cell.textContent)));
    };
    await panel.getByText("Explore with SQL").click();
    await eventually(() => panel.locator(".run").innerText()).toContain("20 rows");
    expect(await panel.locator(".tables").innerText()).toMatch(
      /day date, paid boolean, memo varchar, band decimal\(38,2\).*amount decimal\(38,2\).*weight double/,
    );

    expect(await panel.locator(".caveats code").innerText()).toBe("main.payer");

    const figures = "memo, sum(amount), count(amount), count(distinct payer), sum(band), max(weight), min(day)::text";
    const ending = "where band > 0.25 group by memo order by memo nulls first";
    const expected = await islet.sql
      .unsafe(
        `select ${figures} from (select memo collate "C" as memo, amount, payer, band, weight, day from ledger) l ${ending}`,
      )
      .values();
    const shown = await run(`select ${figures} from main ${ending}; -- by memo`);
    expect(shown.map((row) => row.with(5, Number(row[5])))).toEqual(
      expected.map((row) => row.with(0, row[0] ?? "NULL")),
    );

    expect(await run("from main")).toHaveLength(1000);
    expect(await panel.innerText()).toContain("first 1,000 rows");
    await run("select nothing from main");
    expect(await panel.getByRole("alert").innerText()).toContain('"nothing" not found');
    for (const refused of ["drop table main", "from read_parquet('absent.parquet')"]) {
      await run(refused);
      expect(await panel.getByRole("alert").innerText()).toContain("Error");
    }

    await start("select sum(hash(range)) from range(1000000000000)");
    await eventually(() => panel.locator(".run").innerText()).toContain("Running");
    await panel.getByRole("button", { name: "Stop" }).click();
    await page.context().setOffline(true);
    expect(await run("select count(*) from main")).toEqual([["1200"]]);
    expect(
      requests.filter((address) => !address.startsWith("blob:") && !address.startsWith(new URL("/assets/", url).href)),
    ).toEqual([]);
  });

  test("says what it needs when the network is gone", async () => {
    const page = await open(url);
    await page.context().setOffline(true);
    await page.getByText("Explore with SQL").click();
    await eventually(() => page.locator("#explore").innerText()).toContain(
      "needs a connection to the dashboard's link",
    );
  });
});

describe("About this number", () => {
  let url: string;
  beforeAll(async () => {
    await islet.sql`create table balances as select make_date(2026, month, 28) as day, region, month * 100 + length(region) as arr, month as fee
      from unnest(array[1, 2, 4]) month, unnest(array['apac', 'eu']) region`;
    url = await islet.publish("about", {
      source,
      datasets: {
        main: {
          ...dataset("hybrid"),
          intent: "a private remark",
          measures: {
            revenue,
            customers,
            pro: { ...revenue, where: { plan: { in: ["pro"] } } },
            share: { ratio: { num: "pro", den: "revenue", den_scope: "all" } },
          },
          checks: [{ measure: "revenue", equals_sql: "select sum(amount) from sales", min: 12345 }],
        },
        levels: {
          sql: "select * from balances",
          dimensions: { day: { type: "date" }, region: {} },
          measures: {
            arr: { agg: "sum", stock: true },
            accounts: { agg: "count", stock: true },
            fees: { agg: "count" },
          },
        },
      },
      tiles: [
        ...filters,
        { type: "kpi", measure: "share" },
        { type: "kpi", title: "Level", dataset: "levels", measure: "arr" },
        {
          type: "chart",
          title: "Months",
          dataset: "levels",
          chart: "line",
          x: "day:month",
          measures: ["accounts", "fees"],
        },
        { type: "table", title: "Regions", columns: ["region", "revenue", "customers"] },
      ],
    });
  });

  test("spells out a ratio, its filters, its refresh and its checks, from the keyboard", async () => {
    const page = await open(url);
    await choose(page, "Region", "eu");
    const button = tile(page, "Share").getByRole("button", { name: "About this number" });
    await button.focus();
    await page.keyboard.press("Enter");
    const text = await page.getByRole("dialog").innerText();
    for (const words of [
      "Pro ÷ Revenue overall",
      "Pro is the sum of “amount”, only for Plan: pro",
      "whatever the filters",
      "Region: eu",
      await page.locator("#age time").innerText(),
      "Revenue, unfiltered, agrees with a separate calculation",
      "expected minimum",
    ]) {
      expect(text).toContain(words);
    }
    expect(await page.content()).not.toMatch(/private remark|from sales/);
    expect(text).not.toMatch(/12,?345/);
    await page.keyboard.press("Escape");
    expect(await button.evaluate((element) => element.matches(":focus"))).toBe(true);
  });

  test("opens for one column of a table, by touch", async () => {
    const page = await open(url, { hasTouch: true, viewport: { width: 375, height: 700 } });
    await page.getByRole("button", { name: "About this number: Customers" }).tap();
    const text = await page.getByRole("dialog").innerText();
    expect(text).toContain("The number of different values of “customer”");
    expect(text).not.toContain("Revenue");
    await page.touchscreen.tap(4, 4);
    await page.getByRole("dialog").waitFor({ state: "hidden" });
  });

  test("a stock names its period, and a period that it lacks is a gap", async () => {
    const page = await open(url);
    await choose(page, "Plan", "pro");
    await eventually(() => tile(page, "Level").innerText()).toContain("Not filtered by Plan");
    expect(await figure(page, "Level")).toBe(await truth("sum(arr)", "day = '2026-04-28'", "balances"));
    expect(await tile(page, "Level").innerText()).toContain("As of Apr 28, 2026");
    expect(await about(page, tile(page, "Level"))).toMatchObject({
      Filters: "None.",
      "Not filtered by": expect.stringContaining("Plan: pro"),
      Period: "As of Apr 28, 2026.",
      "Checks passed": "None.",
    });
    expect((await rows(page, "Months"))[2]).toEqual(["Mar 2026", "-", "0"]);
  });
});
