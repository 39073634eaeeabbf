import fc from "fast-check";
import { expect, test } from "vitest";
import { readFragment, writeFragment } from "../../src/browser/fragment.ts";
import { firstViewQuery } from "../../src/shared/tiles/queries.ts";
import { defaultSelection, toggleMember } from "../../src/shared/tiles/selection.ts";
import { viewWith } from "./view.ts";

const range = { type: "filter", w: 3, dataset: "main", dimension: "day", label: "Day", select: "range" };
const view = viewWith([{ ...range, default: { last: 30, unit: "day" } }]);
const throughUrl = (selection) => new URL(`http://localhost/d/x${writeFragment(selection, view)}`).hash;

test("any members survive a URL", () => {
  const member = fc.oneof(fc.constantFrom(null, "", "null", "a&b=c#d+%20"), fc.string({ unit: "binary" }));
  fc.assert(
    fc.property(fc.array(member), (members) => {
      const selection = { ...defaultSelection(view), region: { in: members } };
      expect(readFragment(throughUrl(selection), view)).toEqual({ selection, whole: true });
    }),
  );
});

test("the defaults need no fragment, and a lifted default stays lifted", () => {
  expect(throughUrl(defaultSelection(view))).toBe("");
  expect(readFragment("", view).selection).toEqual({ day: { last: 30, unit: "day" } });
  expect(readFragment(throughUrl({}), view).selection).toEqual({});
});

test("a dimension may share its name with a property of objects", () => {
  const selection = toggleMember({}, "constructor", "Ferrari");
  expect(Object.entries(readFragment(throughUrl(selection), view).selection)).toEqual([
    ["constructor", { in: ["Ferrari"] }],
  ]);
});

test.each([
  'nope={"in":["a"]}',
  '__proto__={"in":["a"]}',
  'region={"in":["a"',
  'region={"in":"a"}',
  'region={"like":"a"}',
  'region={"last":3,"unit":"day"}',
  'region:month={"in":["a"]}',
  'size={"in":["large"]}',
  'day={"from":"2024-02-30"}',
  'day={"last":1e9,"unit":"year"}',
  'day={"last":9999,"unit":"year"}',
])("%s is left out, and the rest applies", (part) => {
  expect(readFragment(`#${part}&size={"in":[2]}`, view)).toEqual({
    selection: { ...defaultSelection(view), size: { in: [2] } },
    whole: false,
  });
});

test.each([
  [{ last: 7, unit: "day" }, {}, "2026-05-25", "2026-05-31"],
  [{ last: 7, unit: "day" }, { timezone: "Europe/London" }, "2026-05-26", "2026-06-01"],
  [{ last: 1, unit: "week" }, { weekStart: "sunday" }, "2026-05-24", "2026-05-30"],
  [{ last: 2, unit: "quarter" }, {}, "2025-10-01", "2026-03-31"],
])("%j with %j is whole units before today", (window, changes, from, to) => {
  const query = firstViewQuery(viewWith([{ ...range, default: window }], changes), new Date("2026-06-01T23:30:00Z"));
  expect(query.filters).toEqual({ day: { from, to } });
});
