import { expect, test } from "vitest";
import { compile } from "../../src/shared/compile/compile.ts";
import { parseSpec } from "../../src/shared/compile/parse-spec.ts";
import { PLANS, USAGE, usageSpec } from "./support.ts";

function compiled(spec: object, delivery = "served") {
  return compile(parseSpec(JSON.stringify(spec)).spec, { columns: {}, delivery });
}

const withPlans = (plans: object) =>
  usageSpec({}, { datasets: { main: { ...USAGE, row_filter: "account" }, plans: { ...PLANS, ...plans } } });

test("a row_filter makes a dashboard private", () => {
  const { view, problems } = compiled(withPlans({ shared: true }));
  expect(problems).toEqual([]);
  expect(view).toMatchObject({ private: true, datasets: [{ rowFilter: ["account"] }, { shared: true }] });
  expect(compiled(usageSpec({})).view.private).toBeUndefined();
});

test.each([
  ["a dataset that doesn't say who sees it", withPlans({}), "schema", "/datasets/plans"],
  ["shared: false", withPlans({ shared: false }), "schema", "/datasets/plans"],
  ["both", usageSpec({ row_filter: "account", shared: true }), "schema", "/datasets/main/shared"],
  ["an undeclared dimension", usageSpec({ row_filter: ["account", "org"] }), "reference", "/datasets/main/row_filter"],
  ["access: link beside a row_filter", usageSpec(undefined, { access: "link" }), "schema", "/access"],
])("refuses %s", (_, spec, code, path) => {
  expect(compiled(spec).problems).toMatchObject([{ code, path }]);
});

test.each([
  [usageSpec({ mode: "rows", row_filter: "account" }), "/datasets/main/row_filter"],
  [usageSpec({ mode: "rows" }, { access: "private" }), "/access"],
])("data in the page can't be private", (spec, path) => {
  expect(compiled(spec, "in-file").problems).toMatchObject([{ code: "mode_not_allowed", path }]);
});
