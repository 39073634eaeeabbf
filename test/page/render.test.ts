import { expect, test, vi } from "vitest";
import { MAX_LIMIT } from "../../src/shared/model/query.ts";
import { renderPage } from "../../src/shared/page/render.ts";
import { chartData } from "../../src/shared/tiles/plots/chart-data.ts";
import { chartQueries } from "../../src/shared/tiles/plots/queries.ts";
import { viewWith } from "./view.ts";

const status = { state: "ready", snapshot: "s", refreshed_at: "2026-01-01T00:00:00Z", stale: false };
const kpi = (measure) => ({ type: "kpi", w: 3, dataset: "main", measure });
const chart = { type: "chart", chart: "line", w: 6, dataset: "main", x: "day:month", other: false, crossFilter: false };
const whole = (...rows) => ({ rows, total_rows: rows.length });
const dataOf = (tile, ...results) => chartData(tile, results, { view: viewWith([tile]), selection: {}, filters: {} });

/** The page without its embedded data. */
function markup(view, ...results) {
  const page = renderPage({ view, status, firstView: { query: { queries: [] }, answer: { ...status, results } } });
  return page.split('<script type="application/json"')[0];
}

test("a tile that can't be rendered leaves the others standing", () => {
  vi.spyOn(console, "error").mockImplementationOnce(() => {});
  const page = markup(viewWith([kpi("revenue"), kpi("orders")]), {}, whole({ orders: 4321 }));
  expect(page).toContain("could not be loaded");
  expect(page).toContain("4,321");
});

test("an unavailable figure is a dash with its reason", () => {
  const result = { ...whole({ revenue: null }), unavailable: [{ measure: "revenue", reason: "No period to read." }] };
  expect(markup(viewWith([kpi("revenue")]), result)).toMatch(/>-<\/p>.*No period to read\./);
});

test("a theme can't leave its declarations", () => {
  const theme = { accent: "red;}</style><b>", font: "x</style><b>" };
  expect(markup(viewWith([], { theme }))).not.toContain("<b>");
});

test("an empty period is 0 for a count and a gap otherwise, and units get panels of their own", () => {
  const row = (day, n) => ({ day, revenue: n, cost: n, orders: n });
  const tile = { ...chart, measures: ["revenue", "orders", "cost"] };
  const { panels } = dataOf(tile, whole(row("2026-03-01", 3), row("2026-01-01", 1), row(null, 9)));
  expect(panels.map((panel) => panel.map(({ label, values }) => [label, ...values]))).toEqual([
    [
      ["revenue", 1, null, 3, 9],
      ["cost", 1, null, 3, 9],
    ],
    [["orders", 1, 0, 3, 9]],
  ]);
});

test.each([
  ["months", ["2026-04-01", "2026-02-01", "2026-01-01"], [1, 1, 0, 1]],
  ["weeks", ["2026-01-26", "2026-01-12", "2026-01-05"], [1, 1, 0, 1]],
  ["days", ["2026-01-05", "2026-01-02", "2026-01-01"], [1, 1, 0, 0, 1]],
])("dates that stand for %s are charted with no empty period but their own", (_, days, counts) => {
  const rows = whole(...days.map((day) => ({ day, orders: 1 })));
  expect(dataOf({ ...chart, x: "day", measures: ["orders"] }, rows).series[0].values).toEqual(counts);
});

test("a stray date doesn't make a million empty days", () => {
  const rows = whole({ day: "9999-12-31", orders: 1 }, { day: "2026-01-01", orders: 2 });
  const { categories, notes } = dataOf({ ...chart, x: "day", measures: ["orders"] }, rows);
  expect(categories).toHaveLength(2);
  expect(notes.join()).toContain("left out");
});

test("all pairs on show fit in one result, so a pair that it lacks has no records", () => {
  const tile = { ...chart, measures: ["orders"], series: "region", limit: MAX_LIMIT };
  const [axis, split, , both] = chartQueries(tile, { view: viewWith([tile]), selection: {}, filters: {} });
  expect(axis.limit * split.limit).toBeLessThanOrEqual(both.limit ?? MAX_LIMIT);

  const regions = whole({ region: "eu" }, { region: "us" });
  const pairs = whole({ day: "2026-01-01", region: "eu", orders: 1 });
  const { series } = dataOf(tile, whole({ day: "2026-01-01", orders: 1 }), regions, regions, pairs);
  expect(series.map(({ values }) => values)).toEqual([[1], [0]]);
});

test.each([
  [{ state: "updating" }, "Updating"],
  [{ state: "failed" }, "No data yet"],
  [{ stale: true }, "may be out of date"],
])("a status of %j says so without a script", (changes, words) => {
  expect(renderPage({ view: viewWith([kpi("revenue")]), status: { ...status, ...changes } })).toContain(words);
});

test("a top N stands if only its Other is unavailable, and is withheld if a group out of sight is", () => {
  const top = { type: "table", w: 6, dataset: "main", by: ["region"], measures: ["revenue"], sort: "revenue:desc" };
  const bars = { ...chart, chart: "bar", x: "region", measures: ["revenue"], sort: "value-desc" };
  const unavailable = [{ measure: "revenue", reason: "Several cells." }];
  const cut = { rows: [{ region: "Atlantis", revenue: 5 }], total_rows: 3, other: { revenue: null }, unavailable };
  for (const [tile, total] of [
    [top, [whole({ revenue: 9 })]],
    [bars, []],
  ]) {
    const view = viewWith([{ ...tile, limit: 1, other: true }]);
    expect(markup(view, cut, ...total)).toContain("Atlantis");
    const withheld = markup(view, { ...cut, unranked: true }, ...total);
    expect(withheld).not.toContain("Atlantis");
    expect(withheld).toContain("Several cells.");
  }
});
