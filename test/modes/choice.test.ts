import { describe, expect, test } from "vitest";
import { check, problemsOf, specWith } from "../spec/support.ts";

const BOUNDED = { day: { buckets: 31 }, region: { domains: ["eu", "us", "apac"] } };
const CUSTOMERS = { agg: "count_distinct", column: "customer_id" };
const KPI = { type: "kpi", measure: "customers" };
const NON_ADDITIVE = [
  "count_distinct",
  "avg",
  "median",
  "percentile_cont",
  "percentile_disc",
  "stddev",
  "variance",
  "mode",
];

const onSelf = (parts: Parameters<typeof specWith>[0] = {}) => specWith({ source: { connection: "self" }, ...parts });
const counting = (parts: Parameters<typeof specWith>[0] = {}) =>
  onSelf({ dimensions: BOUNDED, measures: { customers: CUSTOMERS }, tiles: [KPI], ...parts });
const measureOf = (agg: string) => ({
  agg,
  column: "amount",
  percentile: agg.includes("percentile") ? 0.9 : undefined,
});
const codes = (problems: { code: string }[] = []) => problems.map(({ code }) => code);

describe("with no mode", () => {
  test("additive measures make a cube, whatever the filters, grains and bounds", () => {
    const { problems, modeChoices, exposedColumns } = check(
      onSelf({
        measures: {
          least: measureOf("min"),
          most: measureOf("max"),
          aov: { ratio: { num: "revenue", den: "orders" } },
        },
        tiles: [
          { type: "filter", dimension: "region", multi: true },
          { type: "filter", dimension: "day", range: true },
          { type: "chart", chart: "bar", x: "day:month", measure: "aov", limit: 2, other: true },
        ],
      }),
    );
    expect([problems, modeChoices, exposedColumns]).toEqual([[], ["main -> cube: every measure is additive"], {}]);
  });

  test.each(NON_ADDITIVE)("%s makes a lattice", (agg) => {
    const { problems, modes } = check(onSelf({ dimensions: BOUNDED, measures: { m: measureOf(agg) } }));
    expect([problems, modes]).toEqual([[], { main: "lattice" }]);
  });

  test("the choice says why", () => {
    expect(check(counting()).modeChoices).toEqual([
      "main -> lattice: a distinct count over low-cardinality dimensions",
    ]);
  });

  test("an unbounded dimension needs rows, even where a filter would need hybrid", () => {
    const tiles = [KPI, { type: "filter", dimension: "region", multi: true }];
    expect(problemsOf(counting({ dimensions: { region: BOUNDED.region }, tiles }))).toEqual([
      expect.stringMatching(
        /^needs_rows \/datasets\/main: "customers" is a distinct count.*"day" has none.*"buckets".*"mode: rows"/,
      ),
    ]);
  });

  const chart = { type: "chart", chart: "bar", x: "region", measure: "customers" };
  const narrowed = (where: object) => ({ measures: { customers: { ...CUSTOMERS, where } } });
  const beside = (tile: object) => ({ tiles: [KPI, tile] });
  const GAPS: [object, RegExp][] = [
    [beside({ type: "filter", dimension: "region", multi: true }), /"region" is multi-select.*single-select/],
    [beside({ type: "filter", dimension: "day", range: true }), /"day" is a range/],
    [beside({ type: "filter", dimension: "day", default: "last 7 days" }), /a range.*default/],
    [beside({ type: "filter", dimension: "day:month" }), /filter chooses from "day:month"/],
    [beside({ ...chart, x: "day:month" }), /chart shows it by "day:month".*date_trunc/],
    [beside({ ...chart, series: "day:year" }), /"day:year"/],
    [beside({ type: "table", group: "day:week" }), /table shows it by "day:week"/],
    [beside({ ...chart, x: "day:month", measure: "revenue", cross_filter: true }), /a click/],
    [beside({ ...chart, limit: 2, other: true }), /"Other".*remove "other"/],
    [narrowed({ region: { in: ["eu", "us"] } }), /"where" takes several members of "region"/],
    [narrowed({ region: { not_in: ["eu"] } }), /"where"/],
    [narrowed({ "day:month": { in: ["2026-01-01"] } }), /"where"/],
    [
      {
        measures: { each: { formula: "revenue / customers" }, customers: CUSTOMERS },
        tiles: [{ ...chart, x: "day:month", measure: "each" }],
      },
      /"each" needs a distinct count/,
    ],
  ];

  test.each(GAPS)("%j needs hybrid; an explicit lattice is only told", (parts, pattern) => {
    const refused = problemsOf(counting({ ...parts }));
    expect(refused).toEqual([expect.stringMatching(/^needs_hybrid \/datasets\/main: .*"mode: hybrid"/)]);
    expect(refused[0]).toMatch(pattern);
    const [lattice, hybrid] = ["lattice", "hybrid"].map((mode) => check(counting({ ...parts, dataset: { mode } })));
    expect([lattice.problems, codes(lattice.advisories)]).toEqual([[], ["lattice_gap"]]);
    expect([hybrid.problems, hybrid.advisories]).toEqual([[], []]);
  });

  test.each([
    beside({ type: "filter", dimension: "region", default: "eu" }),
    beside({ ...chart, series: "day", limit: 2 }),
    beside({ ...chart, x: "day:month", measure: "revenue" }),
    beside({ ...chart, measure: "revenue", limit: 2, other: true }),
    narrowed({ region: { in: ["eu"] } }),
    { ...narrowed({ region: { in: ["eu"] } }), ...beside({ type: "filter", dimension: "region", multi: true }) },
    {
      measures: { customers: { ...CUSTOMERS, stock: true } },
      tiles: [
        { ...chart, x: "day:month" },
        { type: "filter", dimension: "day", range: true },
      ],
    },
  ])("%j reads one cell, and stays a lattice", (parts) => {
    const { problems, modes } = check(counting(parts));
    expect([problems, modes]).toEqual([[], { main: "lattice" }]);
  });

  test("each dataset chooses for itself, and a filter reaches all that have its dimension", () => {
    const { main } = counting().datasets;
    const additive = { ...main, dimensions: { plan: {}, region: {} }, measures: { n: { agg: "count" } } };
    const filtered = (dimension: string) =>
      check(counting({ datasets: { additive, main }, tiles: [{ type: "filter", dimension, multi: true }] }));
    expect(filtered("plan")).toMatchObject({ problems: [], modes: { additive: "cube", main: "lattice" } });
    expect(filtered("region").problems).toMatchObject([{ code: "needs_hybrid", path: "/datasets/main" }]);
  });
});

describe("a declared mode", () => {
  test.each(NON_ADDITIVE)("a cube refuses %s by name", (agg) => {
    expect(problemsOf(onSelf({ measures: { m: measureOf(agg) }, dataset: { mode: "cube" } }))).toEqual([
      expect.stringMatching(new RegExp(`^non_additive /datasets/main/measures/m.*${agg}`)),
    ]);
  });

  test.each(["lattice", "hybrid"])("%s needs every dimension bounded", (mode) => {
    expect(check(counting({ dimensions: { day: BOUNDED.day }, dataset: { mode } })).problems).toMatchObject([
      { code: "lattice_cells", path: "/datasets/main/dimensions/region" },
    ]);
  });

  test.each(["rows", "hybrid"])("%s lists what readers get, without a column that is only counted", (mode) => {
    expect(check(counting({ dataset: { mode } })).exposedColumns).toEqual({ main: ["day", "region", "Amount"] });
  });

  test.each(["cube", "lattice", "hybrid", "rows"])("a served connection refuses %s", (mode) => {
    expect(problemsOf(specWith({ dataset: { mode } }))).toEqual([
      expect.stringMatching(/^mode_not_allowed \/datasets\/main\/mode: .*delivery: in-file/),
    ]);
  });

  test.each(["self", "inline"])("the in-file connection %s refuses resolved", (connection) => {
    const { problems } = check(specWith({ source: { connection }, dataset: { mode: "resolved" } }));
    expect(codes(problems)).toEqual(["mode_not_allowed"]);
  });
});

describe("data: parquet", () => {
  const offloaded = (connection: string, mode?: string) =>
    specWith({ source: { connection }, dimensions: BOUNDED, dataset: { mode, data: "parquet" } });

  test.each([
    ["self", "rows"],
    ["inline", "cube"],
    ["inline", "lattice"],
    ["inline", "hybrid"],
    ["inline", undefined],
  ])("is refused on %s with the mode %s", (connection, mode) => {
    expect(check(offloaded(connection, mode)).problems).toMatchObject([
      { code: "parquet_not_allowed", path: "/datasets/main/data" },
    ]);
  });

  test("three datasets stay out of the file, and a fourth is refused", () => {
    const spec = offloaded("inline", "rows");
    const having = (keys: string[]) =>
      check({ ...spec, datasets: Object.fromEntries(keys.map((key) => [key, { ...spec.datasets.main }])) });
    const three = having(["a", "b", "c"]);
    expect([three.problems, three.extracts?.map(({ inFile }) => inFile)]).toEqual([[], [false, false, false]]);
    expect(having(["a", "b", "c", "d"]).problems).toMatchObject([
      { code: "parquet_datasets", path: "/datasets/d/data", message: expect.stringMatching(/^4 datasets.*limit of 3/) },
    ]);
  });
});

test("eight datasets are accepted, and nine refused", () => {
  const spec = onSelf();
  const having = (length: number) => {
    const datasets = Array.from({ length }, (_, index) => [`d${index}`, { ...spec.datasets.main }]);
    return problemsOf({ ...spec, datasets: Object.fromEntries(datasets) });
  };
  expect(having(8)).toEqual([]);
  expect(having(9)).toEqual([expect.stringMatching(/^schema \/datasets: (?=.*\b9\b)(?=.*\b8\b)/)]);
});
