import { expect, test } from "vitest";
import { judgeAge } from "../../src/shared/checks/age-check.ts";
import { judgeMeasure } from "../../src/shared/checks/measure-checks.ts";

const shared = { index: 0, subject: "revenue", definition: "" };
const exactly = (value) => ({ value, exact: true });
const about = (value) => ({ value, exact: false });
const outcome = (verdict) => (typeof verdict === "string" ? verdict : "failed");

test.each([
  [exactly(0.3), exactly("0.300"), 0, "passed"],
  [exactly("9007199254740993"), exactly("9007199254740992"), 0, "failed"],
  [exactly(1e12), exactly("1000000000000.01"), 0, "failed"],
  [about(1 / 3), exactly("0.33333333333333333333"), 0, "passed"],
  [exactly(0.3), about("0.30000000000000004"), 0, "passed"],
  [about(1.00000001), exactly("1"), 0, "failed"],
  [about(1e21), about("1e+21"), 0, "passed"],
  [exactly(1001), exactly("1000"), 0.001, "passed"],
  [exactly(1001.01), exactly("1000"), 0.001, "failed"],
  [exactly(-999), exactly("-1000"), 0.001, "passed"],
  [exactly(0), exactly("0"), 0, "passed"],
  [exactly(1), exactly("0"), 5, "failed"],
  [exactly(null), exactly(null), 0, "failed"],
  [exactly(0), exactly(null), 0, "failed"],
  [exactly(0), about("NaN"), 0, "failed"],
])("%o against equals_sql %o within %d has %s", (total, reference, tolerance, expected) => {
  expect(outcome(judgeMeasure({ ...shared, kind: "equals_sql", sql: "", tolerance }, total, reference))).toBe(expected);
});

test.each([
  ["min", 10, exactly(10), "passed"],
  ["min", 10, exactly("9.99999999999999999999"), "failed"],
  ["max", -5, exactly(-6), "passed"],
  ["max", -5, exactly(-4), "failed"],
  ["max", 1, about(1.0000000000000002), "passed"],
  ["min", 0, exactly(null), "failed"],
])("%s %d on %o has %s", (kind, limit, total, expected) => {
  expect(outcome(judgeMeasure({ ...shared, kind, limit }, total, undefined))).toBe(expected);
});

test.each([
  [100, 110, "passed"],
  [100, 90, "passed"],
  [100, 110.01, "failed"],
  [-900, -990, "passed"],
  [-900, -1000, "failed"],
  [-900, 900, "failed"],
  [0, 0, "passed"],
  [0, 0.01, "failed"],
  [100, null, "failed"],
  [null, 100, "untested"],
])("a change from %o to %o, with 10%% allowed, has %s", (before, now, expected) => {
  const check = { ...shared, kind: "max_change", limit: 0.1 };
  expect(outcome(judgeMeasure(check, exactly(now), exactly(before)))).toBe(expected);
});

test("a change from a negative base is told by its size", () => {
  const { failed } = judgeMeasure({ ...shared, kind: "max_change", limit: 0.1 }, exactly(-1000), exactly(-900));
  expect(failed).toMatch(/is -1000 and was -900 .* 11\.1% lower/);
});

test.each([
  ["2026-06-01T23:30Z", "UTC", "1 day", "2026-05-31", "passed"],
  ["2026-06-01T23:30Z", "Europe/London", "1 day", "2026-05-31", "failed"],
  ["2026-06-02T03:00Z", "America/New_York", "0 day", "2026-06-01", "passed"],
  ["2026-06-15T12:00Z", "UTC", "2 week", "2026-06-01", "passed"],
  ["2026-06-15T12:00Z", "UTC", "2 week", "2026-05-31", "failed"],
  ["2026-03-31T12:00Z", "UTC", "1 month", "2026-02-28", "passed"],
  ["2026-03-31T12:00Z", "UTC", "1 month", "2026-02-27", "failed"],
  ["2026-03-31T12:00Z", "UTC", "999999 month", "0001-01-01", "passed"],
  ["2026-06-02T05:00Z", "UTC", "6 hour", "2026-06-01", "passed"],
  ["2026-06-02T07:00Z", "UTC", "6 hour", "2026-06-01", "failed"],
  ["2026-06-02T20:00Z", "Asia/Tokyo", "6 hour", "2026-06-02T14:00:00+00:00", "passed"],
  ["2026-06-02T20:00Z", "Asia/Tokyo", "6 hour", "2026-06-02T13:59:59.5+00:00", "failed"],
  ["2026-06-02T20:00Z", "Asia/Tokyo", "6 hour", "2026-06-02T23:00:00", "passed"],
  ["2026-06-02T20:00Z", "Asia/Tokyo", "6 hour", "2026-06-02T22:59:00", "failed"],
  ["2026-06-02T20:00Z", "UTC", "1 day", null, "failed"],
])("at %s in %s, a max_age of %s on %s has %s", (now, timezone, age, newest, expected) => {
  const [count, unit] = age.split(" ");
  const check = { index: 0, subject: "day", kind: "max_age", count: Number(count), unit };
  expect(outcome(judgeAge(check, newest, timezone, new Date(now)))).toBe(expected);
});
