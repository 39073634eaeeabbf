import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fileWith, islet } from "../cli/support.ts";
import { connect, salesSpec, TestDashboard } from "../runs/dashboards.ts";
import { gatedTable } from "../runs/gated-table.ts";
import { launchChromium } from "../support/chromium.ts";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";
import { type Stack, startStack } from "../support/stack.ts";
import { compositeSpec, pageData, REVENUE, unpack } from "./support.ts";

const FIRST_TOTALS = { sales: 3, revenue: 4030.5 };

let stack: Stack;
let database: TestDatabase;

beforeAll(async () => {
  [stack, database] = await Promise.all([startStack(), createDatabase()]);
  await connect(stack, database.url, { delivery: "in-file" });
});

afterAll(async () => {
  await stack?.stop();
  await database?.drop();
});

async function sales(name: string) {
  const table = await gatedTable(database, name);
  return { table, sql: `select region, amount from ${name}`, dashboard: new TestDashboard(stack, name) };
}

async function publishAndWait(slug: string, spec: object) {
  return islet(["publish", await fileWith(`${slug}.json`, JSON.stringify(spec)), "--wait", "--data", stack.dataDir]);
}

describe("a dashboard that is all in the file", () => {
  test("is ready with its publish, which a republish and a refresh bring up to date", async () => {
    const { sql, dashboard } = await sales("instant");
    const spec = salesSpec(sql, {}, { checks: [{ measure: "revenue", min: 1 }] });
    expect(await dashboard.publish(spec)).toMatchObject({ state: "ready" });
    expect(await dashboard.totals()).toEqual(FIRST_TOTALS);
    expect(await dashboard.runs()).toMatchObject([{ status: "landed", rows: 2 }]);
    expect((await dashboard.readerStatus()).checks).toEqual([{ dataset: "main", subject: "revenue", kind: "min" }]);
    const first = pageData(await dashboard.page()).island;

    await database.sql`insert into instant values ('eu', 1)`;
    await dashboard.publish(spec);
    expect(await dashboard.totals()).toEqual({ sales: 4, revenue: 4031.5 });
    await database.sql`insert into instant values ('mars', 1)`;
    await dashboard.land();
    const page = await dashboard.page();
    expect(pageData(page).island).not.toBe(first);
    expect(unpack(page).manifest.datasets).toMatchObject([{ rows: 3 }]);
    expect(await publishAndWait("instant", spec)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Ready"),
    });
  });

  test("can't get round max_change by a republish, of the same statement or another", async () => {
    const { sql, dashboard } = await sales("steady");
    const spec = (text: string) => salesSpec(text, {}, { checks: [{ measure: "revenue", max_change: 0.1 }] });
    await dashboard.publish(spec(sql));
    await database.sql`update steady set amount = amount * 2`;
    await dashboard.publish(spec(sql));
    expect(await dashboard.ended()).toMatchObject({ status: "held", problems: [{ code: "check_failed" }] });
    const other = await publishAndWait("steady", spec(`${sql} where true`));
    expect(other).toMatchObject({ status: 1, stderr: expect.stringContaining("check_failed") });
    expect(await dashboard.totals()).toEqual(FIRST_TOTALS);
    expect(await dashboard.readerStatus()).toMatchObject({ version: 2, stale: true });

    await dashboard.refresh({ force: true });
    await dashboard.ended();
    expect(await dashboard.totals()).toEqual({ sales: 3, revenue: 8061 });
  });

  test("shows the newest of several publishes at once", async () => {
    const { sql, dashboard } = await sales("raced");
    const reports = await Promise.all(
      [1, 2, 3, 4].map((times) => dashboard.publish(salesSpec(sql.replace("amount", `amount * ${times} as amount`)))),
    );
    await expect.poll(async () => (await dashboard.call("GET")).live_version).toBe(4);
    const times = reports.findIndex(({ version }) => version === 4) + 1;
    expect(await dashboard.totals()).toEqual({ sales: 3, revenue: 4030.5 * times });
  });

  test("is held when a lattice is left with no records", async () => {
    const { sql, dashboard } = await sales("hollow");
    await dashboard.publish(salesSpec(sql, {}, { mode: "lattice", dimensions: { region: { domains: ["eu", "us"] } } }));
    await database.sql`delete from hollow`;
    await dashboard.refresh();
    expect(await dashboard.ended()).toMatchObject({ status: "held", problems: [{ code: "no_rows" }] });
    expect(await dashboard.totals()).toEqual(FIRST_TOTALS);
  });
});

describe("a composite", () => {
  const detailOf = async (dashboard: TestDashboard) =>
    (await (await dashboard.ask({ queries: [{ dataset: "detail", measures: ["paid"] }] })).json()).results[0];

  test("shows its in-file tiles at once, and a new version only when that is whole", async () => {
    const { table, sql, dashboard } = await sales("composite");
    let open = await table.shut();
    expect(await dashboard.publish(compositeSpec(sql, table.statement))).toMatchObject({ state: "ready" });
    expect(await dashboard.totals()).toEqual(FIRST_TOTALS);
    expect(await detailOf(dashboard)).toEqual({ rows: [], total_rows: 0, updating: true });
    expect(pageData(await dashboard.page()).firstView.answer.results).toMatchObject([
      { rows: [{ revenue: 4030.5 }] },
      { updating: true },
    ]);
    expect((await dashboard.file("?include_rows=true")).status).toBe(409);
    await open();
    await dashboard.ended();
    expect((await detailOf(dashboard)).rows).toEqual([{ paid: 4030.5 }]);
    expect(unpack(await dashboard.page()).manifest.datasets).toMatchObject([{ table: "main" }]);

    open = await table.shut();
    await dashboard.publish(compositeSpec(`${sql} where region = 'eu'`, table.statement, "Second"));
    await table.untilWaiting();
    expect(await dashboard.readerStatus()).toMatchObject({ version: 1 });
    expect(await dashboard.totals()).toEqual(FIRST_TOTALS);
    await open();
    await dashboard.ended();
    expect(await dashboard.totals()).toEqual({ sales: 2, revenue: 30 });
  });

  test("is waited for whole by publish --wait", async () => {
    const { sql, dashboard } = await sales("awaited");
    expect(await publishAndWait("awaited", compositeSpec(sql, sql))).toMatchObject({ status: 0 });
    expect(await dashboard.runs()).toMatchObject([{ status: "landed", rows: 5 }, { status: "landed" }]);

    const failsInRefresh = `${sql} where 1 / (current_setting('statement_timeout')::interval <= '1 minute')::int = 1`;
    const failed = await publishAndWait("unlucky", compositeSpec(sql, failsInRefresh));
    expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining("division by zero") });
  });

  test("tells its readers when its first run fails", async () => {
    const { table, sql, dashboard } = await sales("broken");
    const open = await table.shut();
    await dashboard.publish(compositeSpec(sql, table.statement));
    await table.untilWaiting();
    await detailOf(dashboard);
    const browser = await launchChromium();
    try {
      const page = await browser.newPage();
      await page.goto(dashboard.url);
      const shown = () => page.innerText("main").catch(() => "");
      expect(await shown()).toContain("Updating");
      await database.sql`select pg_cancel_backend(pid) from pg_stat_activity
        where datname = current_database() and wait_event = 'advisory'`;
      expect(await dashboard.ended()).toMatchObject({ status: "failed" });
      await expect.poll(shown).toContain("did not complete");
      await expect.poll(shown).toMatch(/^(?![\s\S]*Updating)[\s\S]*could not be loaded/);
    } finally {
      await Promise.all([open(), browser.close()]);
    }
    expect(await dashboard.readerStatus()).toMatchObject({ state: "ready", stale: true });
    expect(await detailOf(dashboard)).toEqual({
      rows: [],
      total_rows: 0,
      unavailable: [{ measure: "paid", reason: expect.stringContaining("could not be loaded") }],
    });
    expect(await dashboard.totals()).toEqual(FIRST_TOTALS);
  });
});

describe("a ceiling at refresh", () => {
  /** Text that gzip can only halve, `32 * hashes` characters long. */
  const noise = (hashes: number) => `(select string_agg(md5(n || '-' || k), '') from generate_series(1, ${hashes}) k)`;
  const rows = { mode: "rows" };
  const lattice = { mode: "lattice", dimensions: { region: { domains: ["eu", "us"] } } };

  test.each([
    ["island_rows", rows, "select 'eu', 1 from generate_series(1, 99998)"],
    ["island_bytes", rows, "select n || repeat('x', 9000), 1 from generate_series(1, 1000) n"],
    ["body_bytes", rows, `select ${noise(100)}, 1 from generate_series(1, 2400) n`],
    ["lattice_cells", lattice, "select n::text, 1 from generate_series(1, 49998) n"],
  ])("%s leaves the last file up, forced or not", async (code, dataset, growth) => {
    await gatedTable(database, code);
    const dashboard = new TestDashboard(stack, code.replace("_", "-"));
    await dashboard.publish(salesSpec(`select region, amount from ${code}`, {}, dataset));
    const { island } = pageData(await dashboard.page());
    await database.sql.unsafe(`insert into ${code} ${growth}`);
    await dashboard.refresh({ force: true });
    expect(await dashboard.ended()).toMatchObject({ status: "failed", problems: [{ code }] });
    expect(pageData(await dashboard.page())).toMatchObject({ island, status: { stale: true } });
    expect(pageData(await (await dashboard.file()).text())).toMatchObject({ island });
  });

  test("stops reading a table that has grown without end", async () => {
    await database.sql`create view endless as select generate_series(1, 3::bigint) as amount`;
    const dashboard = new TestDashboard(stack, "endless");
    const sql = "select 'eu' as region, amount from endless";
    await dashboard.publish(salesSpec(sql, {}, rows));
    await database.sql`create or replace view endless as select generate_series(1, 1e12::bigint) as amount`;
    await dashboard.refresh();
    const run = await dashboard.ended();
    expect(run).toMatchObject({ status: "failed", problems: [{ code: "island_rows", path: "/datasets/main" }] });
    expect(run.rows).toBeLessThanOrEqual(100_000);
  });

  test("lets a page just under the body's limit through, whole for each of many readers", async () => {
    const sql = `select ${noise(100)} as region, n as amount from generate_series(1, 1600) n`;
    const dashboard = new TestDashboard(stack, "heavy");
    const report = await dashboard.publish(salesSpec(sql, {}, { ...rows, measures: { revenue: REVENUE } }));
    expect(report.sizes.body_bytes).toBeGreaterThan(4_000_000);
    const first = await dashboard.page();
    expect(unpack(first).manifest.datasets).toMatchObject([{ rows: 1600 }]);
    const lengths = await Promise.all(Array.from({ length: 8 }, async () => (await dashboard.page()).length));
    expect(new Set(lengths)).toEqual(new Set([first.length]));
  });
});
