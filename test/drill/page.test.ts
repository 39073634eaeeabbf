import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Download } from "playwright-core";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { eventually, tile, useHarness, withFilters } from "../page/harness.ts";

const harness = useHarness();
const links: Record<string, string> = {};

const specOf = (connection, mode?) => ({
  source: { connection },
  datasets: {
    main: {
      sql: "select * from sales",
      mode,
      dimensions: { day: {}, region: {}, plan: {} },
      measures: {
        revenue: { agg: "sum", column: "amount" },
        pro: { agg: "sum", column: "amount", where: { plan: { in: ["pro"] } } },
        level: { agg: "sum", column: "amount", stock: true },
        share: { ratio: { num: "pro", den: "revenue" } },
      },
      detail: ["id", "note"],
    },
  },
  tiles: [
    ...["revenue", "pro", "level", "share"].map((measure) => ({ type: "kpi", title: measure, measure, drill: "main" })),
    { type: "table", title: "Regions", columns: ["region", "revenue"], drill: "main" },
    { type: "table", title: "Months", columns: ["day:month", "revenue", "level"], drill: "main" },
    {
      type: "chart",
      title: "Plans",
      chart: "bar",
      x: "plan",
      measure: "pro",
      sort: "value-asc",
      limit: 1,
      drill: "main",
    },
  ],
});

beforeAll(async () => {
  await harness.sql`create table sales as select n as id, date '2026-01-01' + n / 2 as day,
    case when n = 7 then null when n % 2 = 0 then 'a' else '=1+1' end as region, (array['pro', 'free', 'team'])[1 + n % 3] as plan,
    round((n % 20 - 15) * 1.25, 2) as amount, '<b>note ' || n || '</b>' as note from generate_series(1, 130) n`;
  await harness.connect("inline", { delivery: "in-file" });
  links.served = await harness.publish("served", specOf("shop"));
  links["in-file"] = await harness.publish("inline", specOf("inline", "rows"));
});

async function exported() {
  const folder = await mkdtemp(join(tmpdir(), "islet-drill-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "page.html"), await harness.text("GET", "/v1/dashboards/inline/file"));
  return pathToFileURL(join(folder, "page.html")).href;
}

const truth = async (where) =>
  (await harness.sql.unsafe(`select id from sales where ${where} order by id`)).map(({ id }) => id);

test.each(["served", "in-file", "exported"])(
  "%s: a figure opens the rows behind it, and both save as CSV",
  async (kind) => {
    const page = await harness.newPage();
    const url = links[kind] ?? (await exported());
    await page.goto(url, { waitUntil: "networkidle" });
    if (kind !== "served") await page.context().setOffline(true);
    const dialog = page.locator("dialog.drill");
    const ids = async () => (await dialog.locator("tbody td:nth-child(5)").allTextContents()).map(Number);
    const press = (name) => dialog.getByRole("button", { name, exact: true }).click();
    async function expectRows(figure, where) {
      await figure.click();
      await eventually(async () => (await ids()).sort((a, b) => a - b)).toEqual(await truth(where));
      await press("Close");
    }
    async function saved(button) {
      const download = new Promise<Download>((resolve) => {
        page.once("download", resolve);
        page.once("popup", (popup) => popup.once("download", resolve));
      });
      await button.click();
      return (await readFile(await (await download).path(), "utf8")).slice(1).split("\r\n").slice(0, -1);
    }
    const kpi = (title) => tile(page, title).locator("[data-drill]").first();
    const cell = (title, row, column) => tile(page, title).locator("tbody tr").nth(row).locator("td").nth(column);

    await expectRows(cell("Regions", 2, 0), "region is null");
    await expectRows(kpi("pro"), "plan = 'pro'");
    await expectRows(kpi("level"), "day = (select max(day) from sales)");
    await expectRows(cell("Months", 0, 1), "day = '2026-01-31'");
    await tile(page, "Plans").locator(".plot svg").waitFor();
    await expectRows(tile(page, "Plans").locator(".plot"), "plan = 'pro'");
    await kpi("share").click();
    await eventually(() => dialog.textContent()).toMatch(/more rows than the figure reads/);
    await page.keyboard.press("Escape");

    await kpi("revenue").press("Enter");
    await eventually(() => dialog.getByRole("status").textContent()).toBe("Rows 1 to 50 of 130");
    await press("ID");
    await dialog.locator("[aria-sort=ascending] button").click();
    await dialog.locator("[aria-sort=descending]").waitFor();
    await press("Next");
    await eventually(ids).toEqual((await truth("id between 31 and 80")).reverse());
    expect(await dialog.locator("tbody td").nth(5).textContent()).toBe("<b>note 80</b>");
    const lines = await saved(dialog.getByRole("button", { name: "Download CSV" }));
    expect([lines.length, lines[0], lines[2]]).toEqual([
      131,
      "day,region,plan,amount,id,note",
      "2026-03-06,'=1+1,pro,-7.5,129,<b>note 129</b>",
    ]);
    await page.keyboard.press("Escape");
    expect(await kpi("revenue").evaluate((element) => element === document.activeElement)).toBe(true);

    const sums =
      await harness.sql`select sum(amount)::float8 from sales group by rollup (region) order by grouping(region), region collate "C"`;
    expect(await saved(tile(page, "Regions").getByRole("button", { name: "Download as CSV" }))).toEqual([
      "Region,Revenue",
      ...["'=1+1", "a", "", "Total"].map((label, row) => `${label},${sums[row].sum}`),
    ]);

    await page.goto(withFilters(url, { plan: { not_in: ["free"] }, day: { from: "2026-02-10" } }));
    await eventually(() => tile(page, "Months").locator("tbody tr").count()).toBe(2);
    await expectRows(cell("Months", 0, 0), "plan <> 'free' and day between '2026-02-10' and '2026-02-28'");
  },
);
