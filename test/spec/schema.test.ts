import { expect, test } from "vitest";
import { z } from "zod";
import { parseSpec } from "../../src/shared/compile/parse-spec.ts";
import { cronLine } from "../../src/shared/spec/schedule.ts";
import { specSchema } from "../../src/shared/spec/schema.ts";
import { check, compiled, problemsOf, specWith } from "./support.ts";

test("one pass gives each mistake once, with its pointer and line", () => {
  const { problems } = check(`titel: Orders
source: { connection: shop, timezone: Europe/Berln }
datasets:
  main:
    sql: select 1
    dimensions:
      region: { domain: [us] }
      plan:
      regoin: {}
    measures:
      revenue: { agg: summ, column: amount }
      spend: { agg: sum, colum: cost }
      Orders: { agg: count, label: 5 }
      aov: { ratio: { num: revenue, den: ordres } }
tiles:
  - { type: kip, measure: revenue }
  - { type: kpi, measure: revenu, w: 13 }
  - type: chart
    chart: line
    x: "region:month"
    measrue: spend
  - { type: filter, dimension: plan }
`);
  expect(problems.map(({ line, code, path, message }) => [line, code, path, message])).toEqual(
    [
      [1, "schema", "/titel", 'Did you mean "title"?'],
      [2, "schema", "/source/timezone", 'Did you mean "Europe/Berlin"?'],
      [7, "schema", "/datasets/main/dimensions/region/domain", 'Did you mean "domains"?'],
      [8, "schema", "/datasets/main/dimensions/plan", "such as {}"],
      [9, "reference", "/datasets/main/dimensions/regoin", 'Did you mean "region"?'],
      [11, "schema", "/datasets/main/measures/revenue/agg", 'Did you mean "sum"?'],
      [12, "schema", "/datasets/main/measures/spend/colum", 'Did you mean "column"?'],
      [13, "schema", "/datasets/main/measures/Orders/label", "Put it in quotes"],
      [13, "schema", "/datasets/main/measures/Orders", "lower-case"],
      [14, "reference", "/datasets/main/measures/aov/ratio/den", 'Did you mean "Orders"?'],
      [16, "schema", "/tiles/0/type", "kpi"],
      [17, "schema", "/tiles/1/w", "at most 12"],
      [17, "reference", "/tiles/1/measure", 'Did you mean "revenue"?'],
      [20, "reference", "/tiles/2/x", "Only a date has grains"],
      [21, "schema", "/tiles/2/measrue", 'Did you mean "measure"?'],
    ].map(([line, code, path, words]) => [line, code, path, expect.stringContaining(String(words))]),
  );
});

test("with no connection nothing can be run, but names are still checked", () => {
  const { spec, problems } = parseSpec(
    JSON.stringify({ ...specWith({ tiles: [{ type: "kpi", measure: "nope" }] }), source: {} }),
  );
  expect(spec).toBeUndefined();
  expect(problems.map(({ path }) => path)).toEqual(["/source/connection", "/tiles/0/measure"]);
});

const measure = (m: object) => ({ measures: { m } });
const tile = (one: object) => ({ tiles: [one] });
const chart = (more: object) => tile({ type: "chart", chart: "bar", x: "region", ...more });

test.each([
  [{ title: "x".repeat(121) }, "/title", "at most 120"],
  [{ title: undefined }, "/title", "is missing"],
  [{ title: [] }, "/title", "Expected text"],
  [{ dashies: 2 }, "/dashies", "only value allowed is 1"],
  [{ slug: "My Shop" }, "/slug", "lower-case"],
  [{ "a/b~": 1 }, "/a~1b~0", "Unknown key"],
  [{ "<<": {} }, "/<<", "no merge keys"],
  [{ tiles: undefined }, "", '"tiles" or "look"'],
  [{ tiles: [] }, "/tiles", "at least 1"],
  [{ datasets: {} }, "/datasets", "at least one dataset"],
  [{ locale: "en_US" }, "/locale", "en-GB"],
  [{ source: { timezone: "CET" } }, "/source/timezone", "not a time zone"],
  [{ source: { timezone: "+01:00" } }, "/source/timezone", "Europe/Berlin"],
  [{ source: { schedule: "dayly" } }, "/source/schedule", 'Did you mean "daily"?'],
  [{ source: { schedule: "* * * * * *" } }, "/source/schedule", "five-field"],
  [{ source: { schedule: "0 0 31 2 *" } }, "/source/schedule", "comes round"],
  [{ source: { week_start: "Monday" } }, "/source/week_start", 'Did you mean "monday"?'],
  [{ theme: { accent: "red;}body{display:none" } }, "/theme/accent", "colour"],
  [{ theme: { accent: "url(x)" } }, "/theme/accent", "colour"],
  [{ theme: { accent: null } }, "/theme/accent", "starts a YAML comment"],
  [{ theme: { font: "a</style>" } }, "/theme/font", "font families"],
  [{ theme: { font: '"open' } }, "/theme/font", "font families"],
  [measure({}), "/datasets/main/measures/m", '"agg" or "ratio" or "formula"'],
  [measure({ agg: "count", formula: "1" }), "/datasets/main/measures/m/formula", "only one"],
  [measure({ formula: "1", where: {} }), "/datasets/main/measures/m/where", 'goes with "agg"'],
  [measure({ agg: "percentile_cont" }), "/datasets/main/measures/m", 'needs "percentile"'],
  [measure({ agg: "percentile_disc", percentile: 95 }), "/datasets/main/measures/m/percentile", "0.9 is the 90th"],
  [measure({ agg: "count", percentile: 0.9 }), "/datasets/main/measures/m/percentile", "not with count"],
  [measure({ agg: "sum", column: 5 }), "/datasets/main/measures/m/column", "Expected text"],
  [tile({ measure: "revenue" }), "/tiles/0/type", "is missing. Use one of: kpi, chart"],
  [tile({ type: "chrat" }), "/tiles/0/type", 'Did you mean "chart"?'],
  [tile({ type: "table", sort: "revenue" }), "/tiles/0/sort", "revenue:desc"],
  [tile({ type: "filter", dimension: "day", multi: true, range: true }), "/tiles/0/range", "only one"],
  [tile({ type: "filter", dimension: "day", default: { form: "2026-01-01" } }), "/tiles/0/default/form", '"from"'],
  [chart({}), "/tiles/0", '"measure" or "measures"'],
  [chart({ measure: "orders", other: true }), "/tiles/0/other", '"limit"'],
  [chart({ measures: ["orders", "revenue"], series: "day" }), "/tiles/0/series", "splits one"],
])("%j is one problem", (parts, path, words) => {
  expect(check(specWith(parts)).problems).toMatchObject([
    { code: "schema", path, message: expect.stringContaining(words) },
  ]);
});

test("keys that every object inherits are keys like any other", () => {
  const { view } = compiled(
    specWith({
      dimensions: { constructor: {} },
      measures: { own: { agg: "count", where: { constructor: { in: ["a"] } } } },
      tiles: [{ type: "filter", dimension: "constructor" }],
    }),
  );
  expect(view.datasets[0].measures[2].formula).toMatchObject({ where: { constructor: { in: ["a"] } } });
  expect(problemsOf(specWith(tile({ type: "kpi", measure: "constructor" })))).toEqual([
    expect.stringContaining("no measure"),
  ]);
  expect(problemsOf(specWith({ constructor: 1 }))).toEqual([expect.stringContaining("Unknown key")]);
  expect(problemsOf(specWith({ dimensions: { ["__proto__"]: {} } }))).toEqual([
    expect.stringContaining("can't be a key"),
  ]);
});

test("schedules become cron lines", () => {
  const schedules = [undefined, "manual", "hourly", "weekly", " 30  7 * * 1-5"];
  expect(schedules.map((schedule) => cronLine(schedule))).toEqual([
    null,
    null,
    "0 * * * *",
    "0 6 * * 1",
    "30 7 * * 1-5",
  ]);
  for (const schedule of schedules) expect(problemsOf(specWith({ source: { schedule } }))).toEqual([]);
});

test("the schema converts to JSON Schema, with its limits", () => {
  expect(z.toJSONSchema(specSchema)).toMatchObject({
    required: ["title", "source", "datasets"],
    additionalProperties: false,
    properties: {
      datasets: { maxProperties: 8, propertyNames: { pattern: "^[a-z][a-z0-9_]{0,31}$" } },
      tiles: { maxItems: 64 },
    },
  });
});
