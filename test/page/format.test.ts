import { expect, test } from "vitest";
import { fieldOf, measureOf } from "../../src/shared/tiles/fields.ts";
import { figureFormatter, memberFormatter } from "../../src/shared/tiles/format.ts";
import { formatExact, formatNumber } from "../../src/shared/tiles/format-number.ts";
import { relativeTime } from "../../src/shared/words.ts";
import { viewWith } from "./view.ts";

const view = viewWith([]);
const usd = { kind: "currency", currency: "USD" };

test.each([
  [1234.5, undefined, "1,234.5", "1,234.5"],
  [2 / 3, undefined, "0.667", "0.6666666666666666"],
  ["18014398509481985", undefined, "18,014,398,509,481,985", "18,014,398,509,481,985"],
  ["900719925474099301", { ...usd, scale: "cents" }, "$9,007,199,254,740,993.01", "$9,007,199,254,740,993.01"],
  [-1234.565, usd, "-$1,234.57", "-$1,234.565"],
  [1234567.89, { ...usd, compact: true }, "$1.23M", "$1,234,567.89"],
  [1234567, { kind: "count", compact: true, decimals: 1 }, "1.2M", "1,234,567"],
  [1234.56, { ...usd, decimals: 0 }, "$1,235", "$1,234.56"],
  [0.07, { kind: "percent" }, "7.0%", "7%"],
  [12.345, { kind: "percent", scale: "points", decimals: 2 }, "12.35%", "12.345%"],
  [1e21, undefined, "1,000,000,000,000,000,000,000", "1,000,000,000,000,000,000,000"],
  [0, usd, "$0.00", "$0.00"],
  [-0, undefined, "0", "0"],
  [0.00042, usd, "$0.00042", "$0.00042"],
  [-0.004, undefined, "-0.004", "-0.004"],
  [0.0000123, { kind: "percent" }, "0.0012%", "0.00123%"],
  [0.3, { kind: "number", decimals: 0 }, "0.3", "0.3"],
  [1.5e-30, undefined, "1.5E-30", "1.5e-30"],
  ["0.1234567890123456789012345", undefined, "0.123", "0.1234567890123456789012345"],
])("%s as %j shows %s, and exactly %s", (value, unit, text, exact) => {
  expect([formatNumber(value, unit, "en-US"), formatExact(value, unit, "en-US")]).toEqual([text, exact]);
});

test("the locale decides marks and their order", () => {
  expect(formatNumber("1234567.5", { kind: "currency", currency: "EUR" }, "de-DE")).toBe("1.234.567,50\u00a0€");
});

test("a null figure is a dash", () => {
  expect(figureFormatter(measureOf(view, "revenue", "main"), "en-US")(null).text).toBe("-");
});

test("no text member reads like NULL or like another", () => {
  const members = [null, "", "null", " ", "(no value)", "(empty)", "a", "a "];
  expect(new Set(members.map(memberFormatter(fieldOf(view, "region"), "en-US"))).size).toBe(members.length);
});

test.each([
  ["day", "en-US", "Oct 1, 2024"],
  ["day:month", "en-US", "Oct 2024"],
  ["day:quarter", "en-US", "Q4 2024"],
  ["day:year", "en-US", "2024"],
  ["day:month", "en-US-u-ca-persian", "Oct 2024"],
])("a bucket of %s in %s is %s", (name, locale, label) => {
  expect(memberFormatter(fieldOf(view, name), locale)("2024-10-01")).toBe(label);
});

test.each([
  [59_999, undefined],
  [-59_999, undefined],
  [-60_000, "1 minute ago"],
  [2.9 * 3_600_000, "in 2 hours"],
  [-1500.5 * 86_400_000, "1,500 days ago"],
])("%d ms ahead reads as %s", (ms, words) => {
  expect(relativeTime(ms)).toBe(words);
});

test("a locale with digits of its own tells a small figure from zero", () => {
  const [locale, unit] = ["ar-u-nu-arab", { kind: "number", decimals: 0 } as const];
  expect(formatNumber(12, unit, locale)).toBe("١٢");
  expect(formatNumber(0.004, unit, locale)).toBe("٠٫٠٠٤");
});
