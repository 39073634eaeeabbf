import { expect, test } from "vitest";
import { compiled, problemsOf, specWith } from "./support.ts";

const withTiles = (...tiles: object[]) =>
  specWith({ dimensions: { plan: {}, customer_id: {} }, measures: { last: { agg: "max", column: "day" } }, tiles });
const chart = { type: "chart", chart: "bar", x: "region", measure: "revenue" };
const filter = (dimension: string, more = {}) => ({ type: "filter", dimension, ...more });

test.each([
  [
    { type: "kpi", measure: "last" },
    { w: 12, dataset: "main", measure: "last" },
  ],
  [chart, { w: 12, measures: ["revenue"], crossFilter: true, other: false }],
  [
    { ...chart, x: "day:month" },
    { x: "day:month", crossFilter: false },
  ],
  [
    { ...chart, x: "day:day", cross_filter: true },
    { x: "day", crossFilter: true },
  ],
  [{ type: "table" }, { w: 12, by: ["day", "region", "plan"], measures: ["revenue", "orders", "last"] }],
  [
    { type: "table", group: "plan" },
    { by: ["plan"], measures: ["revenue", "orders", "last"] },
  ],
  [
    { type: "table", group: "day:month", columns: ["day", "orders", "region"], sort: "day:desc" },
    { by: ["day:month", "region"], measures: ["orders"], sort: "day:month:desc" },
  ],
  [filter("customer_id"), { w: 3, label: "Customer ID", select: "single" }],
  [filter("region", { default: "last one" }), { select: "single", default: { in: ["last one"] } }],
  [filter("region", { multi: true, default: ["us", null] }), { select: "multi", default: { in: ["us", null] } }],
  [filter("day", { default: "last 30 days" }), { select: "range", default: { last: 30, unit: "day" } }],
  [filter("day", { range: true, default: { from: "2026-01-01" } }), { default: { from: "2026-01-01" } }],
])("%j", (spec, tile) => {
  expect(compiled(withTiles(spec)).view.tiles).toMatchObject([tile]);
});

test.each([
  [{ type: "kpi", measure: "region" }, /measure: "region" is a dimension/],
  [{ type: "kpi", measure: "orders", dataset: "mian" }, /dataset: .*"main"/],
  [{ ...chart, x: "day:mnth" }, /x: .*"month"/],
  [{ ...chart, measure: "last" }, /measure: A chart needs numbers/],
  [{ ...chart, x: "day:month", series: "day:year" }, /series: .*already the x axis/],
  [{ type: "table", columns: ["ordres"] }, /columns\/0: .*"orders"/],
  [{ type: "table", columns: ["day", "day:month"] }, /columns\/1: .*once/],
  [{ type: "table", columns: ["day", "region", "plan", "customer_id"] }, /columns: .*up to 3/],
  [{ type: "table", columns: ["plan", "orders"], sort: "revenue:desc" }, /sort: .*no column "revenue"/],
  [filter("region", { range: true }), /range: .*dates or numbers/],
  [filter("region", { default: ["us", "eu"] }), /default: .*multi/],
  [filter("region", { default: null }), /default: .*\[null\]/],
  [filter("customer_id", { default: "many" }), /default: .*numbers/],
  [filter("day", { default: "last 3 fortnights" }), /default: .*last N days/],
  [filter("day:month", { default: "last 30 days" }), /default: .*last N months/],
  [filter("day", { range: true, default: "2026-01-01" }), /default: .*from, to/],
  [{ type: "text", body: `${"- ".repeat(4000)}a` }, /body: .*12 deep/],
  [{ type: "text", body: "*a".repeat(4000) }, /body: .*marks/],
])("refusal %#", (spec, pattern) => {
  expect(problemsOf(withTiles(spec))).toEqual([expect.stringMatching(pattern)]);
});

test("two defaults for one dimension are refused", () => {
  const spec = withTiles(filter("plan", { default: "a" }), filter("plan", { default: "b" }));
  expect(problemsOf(spec)).toEqual([expect.stringContaining("/tiles/1/default")]);
});

test("a filter finds the dataset with its dimension, and needs one kind in all of them", () => {
  const { main } = specWith().datasets;
  const second = (dimensions: object) => ({ main, second: { ...main, dimensions } });
  const { view } = compiled(specWith({ datasets: second({ plan: {} }), tiles: [filter("plan")] }));
  expect(view.tiles).toMatchObject([{ dataset: "second" }]);

  const datasets = second({ region: { type: "date" } });
  expect(problemsOf(specWith({ datasets, tiles: [filter("region")] }))).toEqual([
    expect.stringContaining("can't reach both"),
  ]);
  expect(compiled(specWith({ datasets, tiles: [chart] })).view.tiles).toMatchObject([{ crossFilter: false }]);
});

test("Markdown is rendered, and HTML and scripts in it stay text", () => {
  const body = "**Hi** <img src=x onerror=alert(1)> [a](javascript:alert(1)) [b](https://example.com)";
  expect(compiled(withTiles({ type: "text", body })).view.tiles).toMatchObject([
    {
      html: '<p><strong>Hi</strong> &lt;img src=x onerror=alert(1)&gt; <a href="">a</a> <a href="https://example.com">b</a></p>',
    },
  ]);
});

test("intent, SQL and the connection never reach the view", () => {
  const intent = "SECRET";
  const tiles = [
    { type: "kpi", measure: "m" },
    chart,
    { type: "table" },
    filter("region"),
    { type: "text", body: "a" },
  ];
  const { view, extracts } = compiled(
    specWith({
      intent,
      source: { connection: "SECRET" },
      dataset: { intent, sql: "select 'SECRET'" },
      dimensions: { region: { intent } },
      measures: {
        m: { agg: "count", intent },
        r: { ratio: { num: "m", den: "m" }, intent },
        f: { formula: "m", intent },
      },
      tiles: tiles.map((tile) => ({ ...tile, intent })),
    }),
  );
  expect(view.tiles).toHaveLength(5);
  expect(JSON.stringify(view)).not.toContain("SECRET");
  expect(JSON.stringify(extracts).match(/SECRET/g)).toHaveLength(1);
});

test.each([
  ["kpi kpi chart", [6, 6, 12]],
  ["kpi kpi kpi kpi chart chart table", [3, 3, 3, 3, 6, 6, 12]],
  ["kpi kpi kpi kpi kpi", [4, 4, 4, 6, 6]],
  ["chart chart chart", [6, 6, 12]],
  ["chart:8 chart chart chart", [8, 4, 6, 6]],
  ["kpi kpi:3 kpi:3 kpi:3", [3, 3, 3, 3]],
  ["kpi:5 kpi kpi", [5, 3, 4]],
  ["kpi:4 chart:8", [4, 8]],
])("the tiles %s are %j wide", (written, widths) => {
  const tiles = written.split(" ").map((tile) => {
    const [type, w] = tile.split(":");
    return { ...{ chart, kpi: { measure: "revenue" } }[type], type, w: w && Number(w) };
  });
  expect(compiled(withTiles(...tiles)).view.tiles.map(({ w }) => w)).toEqual(widths);
});
