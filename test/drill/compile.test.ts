import { expect, test } from "vitest";
import { check, problemsOf, specWith } from "../spec/support.ts";

const measures = {
  customers: { agg: "count_distinct", column: "customer_id" },
  costed: { agg: "count", column: "cost" },
  last_plan: { agg: "max", column: "plan" },
};
const drills = [{ type: "kpi", measure: "revenue", drill: "main" }];

test("a drill exposes dimensions, numbers that measures read and detail, and no drill exposes nothing", () => {
  const dataset = { detail: ["PAID", "region"] };
  const drilled = check(specWith({ measures, dataset, tiles: drills }));
  expect([drilled.problems, drilled.exposedColumns]).toEqual([[], { main: ["day", "region", "Amount", "paid"] }]);
  const plain = check(specWith({ measures, dataset }));
  expect(plain.exposedColumns).toEqual({});
  expect(plain.advisories).toMatchObject([{ code: "detail_unused", path: "/datasets/main/detail" }]);
});

test("a table in the page also exposes the text that measures read", () => {
  const spec = specWith({ measures, source: { connection: "inline" }, dataset: { mode: "rows" } });
  expect(check(spec).exposedColumns).toEqual({ main: ["day", "region", "Amount", "plan"] });
});

test("a target that has no records, or lacks what a click sets, is refused", () => {
  expect(problemsOf(specWith({ source: { connection: "inline" }, tiles: drills }))).toEqual([
    expect.stringMatching(/^needs_rows \/tiles\/0\/drill: "main" ships only totals/),
  ]);
  const spec = specWith({
    tiles: [
      { type: "chart", chart: "bar", x: "day:month", series: "region", measure: "revenue", drill: "lines" },
      { type: "table", columns: ["day", "revenue"], drill: "lines" },
      { type: "kpi", measure: "revenue", drill: "line" },
    ],
  });
  const lines = { ...spec.datasets.main, dimensions: { day: {} }, detail: ["price", "plann"] };
  expect(problemsOf({ ...spec, datasets: { ...spec.datasets, lines } }).sort()).toEqual([
    expect.stringMatching(/^reference \/datasets\/lines\/detail\/1: .*"plan"/),
    expect.stringMatching(/^reference \/tiles\/0\/drill: .*sets "region"/),
    expect.stringMatching(/^reference \/tiles\/2\/drill: .*"lines"/),
    expect.stringMatching(/^sql \/datasets\/lines\/detail\/0: .*money/),
  ]);
});
