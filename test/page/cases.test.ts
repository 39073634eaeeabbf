import { beforeAll, describe, expect, test } from "vitest";
import { choose, eventually, figure, rows, tile, useHarness } from "./harness.ts";

const islet = useHarness();

const dataset = (sql, dimensions, measures) => ({
  sql,
  dimensions: Object.fromEntries(dimensions.map((key) => [key, {}])),
  measures,
});
const table = (title, group, measure) => ({ type: "table", title, dataset: title, group, columns: [measure] });
const sum = { agg: "sum" };

const datasets = {
  visits: dataset("select * from visits", ["region"], {
    people: { agg: "count_distinct", column: "person" },
    won: sum,
    tried: sum,
    rate: { ratio: { num: "won", den: "tried" } },
  }),
  average: dataset(
    "select * from (values (date '2026-01-01', 1000), ('2026-01-01', 853), ('2026-01-02', 700)) t (day, v)",
    ["day"],
    { v: { agg: "avg" } },
  ),
  balance: dataset(
    "select * from (values (date '2026-01-01', 10), ('2026-01-01', 20), ('2026-01-31', 15), ('2026-01-31', 25)) t (day, v)",
    ["day"],
    { v: { agg: "sum", stock: true } },
  ),
  sunday: dataset("select date '2022-09-11' as day", ["day"], { n: { agg: "count" } }),
  division: dataset("select * from (values ('a', 5, 0), ('b', 0, 0), ('c', 0, 5)) t (k, x, y)", ["k"], {
    x: sum,
    y: sum,
    q: { formula: "x / y" },
  }),
  decimals: dataset("select * from (values ('a', 0.10), ('a', 0.20)) t (k, v)", ["k"], { v: sum }),
  gap: dataset("select * from (values (date '2026-01-10', 5), ('2026-03-10', 8)) t (day, v)", ["day"], { v: sum }),
  loss: dataset("select * from (values (date '2026-01-31', -900), ('2026-02-28', -1000)) t (day, v)", ["day"], {
    v: sum,
  }),
};
const compared = (name) => ({
  type: "kpi",
  title: name,
  dataset: name,
  measure: "v",
  period: "day:month",
  compare: "previous_period",
});
const tiles = [
  { type: "filter", dimension: "region" },
  { type: "table", title: "visits", group: "region", columns: ["people", "rate"] },
  table("average", "day:month", "v"),
  table("balance", "day:month", "v"),
  table("sunday", "day:week", "n"),
  table("division", "k", "q"),
  { type: "kpi", title: "decimals", dataset: "decimals", measure: "v" },
  compared("gap"),
  compared("loss"),
];

beforeAll(() => islet.connect("files", { delivery: "in-file" }));

describe.each([
  ["shop", "monday", "Sep 5, 2022", "Pacific/Kiritimati"],
  ["files", "sunday", "Sep 11, 2022", "Pacific/Pago_Pago"],
])("on the connection %s", (connection, week_start, week, timezoneId) => {
  let url: string;
  beforeAll(async () => {
    await islet.sql`drop table if exists visits`;
    await islet.sql`create table visits as select * from (values
      ('eu', 'a', 1, 1), ('eu', 'b', 0, 1), ('us', 'b', 4, 5), ('us', 'c', 5, 5)) t (region, person, won, tried)`;
    const mode = connection === "files" ? "rows" : "resolved";
    const all = { ...datasets, visits: { ...datasets.visits, mode }, average: { ...datasets.average, mode } };
    url = await islet.publish(connection, { source: { connection, week_start }, datasets: all, tiles });
  });

  test("figures that are easy to get wrong are right, for a reader far away", async () => {
    const page = await islet.newPage({ timezoneId });
    await page.goto(url);
    await page.locator("html.live").waitFor();
    expect((await rows(page, "visits")).at(-1)).toEqual(["Total", "3", "0.833"]);
    expect((await rows(page, "average"))[0]).toEqual(["Jan 2026", "851"]);
    expect((await rows(page, "balance"))[0]).toEqual(["Jan 2026", "40"]);
    expect((await rows(page, "sunday"))[0]).toEqual([week, "1"]);
    expect((await rows(page, "division")).slice(0, 3).map(([, quotient]) => quotient)).toEqual(["-", "-", "0"]);
    expect(await figure(page, "decimals")).toBe("0.3");
    expect(await tile(page, "decimals").locator(".figure").getAttribute("title")).toBeNull();
    expect(await tile(page, "gap").innerText()).toContain("Feb");
    expect(await tile(page, "gap").innerText()).not.toContain("%");
    expect(await tile(page, "loss").textContent()).toMatch(/down.*11\.1%/is);
  });

  test("after a refresh a new region is in the menu, and Back shows no old figure", async () => {
    const page = await islet.newPage({ timezoneId });
    const people = async () => (await rows(page, "visits")).at(-1)?.[1];
    await page.goto(url);
    await choose(page, "Region", "eu");
    await eventually(people).toBe("2");
    await islet.sql`insert into visits values ('eu', 'd', 0, 1), ('apac', 'e', 0, 1)`;
    await islet.refresh(connection);
    await eventually(people).toBe("3");
    await page.goBack();
    await eventually(people).toBe("5");
    await choose(page, "Region", "apac");
    await eventually(people).toBe("1");
  });
});
