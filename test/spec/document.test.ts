import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { readDocument } from "../../src/shared/spec/document.ts";
import { check, compiled, problemsOf, specWith } from "./support.ts";

const TEXT = stringify(specWith({ dataset: { sql: "select *\nfrom orders\n" } }));

describe("the same spec, saved another way", () => {
  test.each([
    ["a byte order mark", `\uFEFF${TEXT}`],
    ["CRLF", TEXT.replaceAll("\n", "\r\n")],
    ["CR", TEXT.replaceAll("\n", "\r")],
    ["document markers", `%YAML 1.2\n---\n${TEXT}...\n`],
    ["JSON", JSON.stringify(parse(TEXT))],
    ["JSON with tabs and a byte order mark", `\uFEFF${JSON.stringify(parse(TEXT), null, "\t")}`],
  ])("%s", (_name, text) => {
    expect(compiled(text)).toEqual(compiled(TEXT));
  });
});

test("YAML 1.1's booleans, dates and octals mean nothing, even under its directive", () => {
  expect(readDocument("%YAML 1.1\n---\n[NO, on, 2026-01-01, 010]").value).toEqual(["NO", "on", "2026-01-01", 10]);
});

test("a long JSON string keeps its text, and what follows keeps its line", () => {
  const intent = 'a "quoted"\\ line\n\té😀 '.repeat(100_000);
  const { value, lineOf } = readDocument(JSON.stringify({ intent, title: "" }, null, 1));
  expect(value).toEqual({ intent, title: "" });
  expect(lineOf("/title")).toBe(3);
});

test("a block that starts with a quote is not unquoted", () => {
  const body = `"${"a".repeat(300)}"`;
  expect(readDocument(`|-\n${body}`).value).toBe(body);
});

test("an alias is the last anchor before it", () => {
  expect(readDocument("[&a 1, &b [*a], &a 2, *b, *a]").value).toEqual([1, [1], 2, [1], 2]);
});

test("a duplicate key is an error on its own line, beside other problems", () => {
  const { problems } = check(`title: First\n${TEXT}titel: Third\n`);
  expect(problems.map(({ path, line }) => [path, line])).toEqual([
    ["/title", 2],
    ["/titel", TEXT.split("\n").length + 1],
  ]);
  expect(problemsOf('{"title": "a", "title": "b"}')).toContainEqual(expect.stringContaining("given twice"));
});

test.each([
  ["", 1, "empty"],
  ["- a", 1, "not a mapping"],
  ["title: a\nsource:\n\tconnection: b", 3, "Tabs"],
  ['title: a\nintent: "open\n', 3, "closing"],
  ["title: a\n---\ntitle: b", 2, "second YAML document"],
  ["title: a\n... intent", 2, "Unexpected"],
  ["title: a\nintent: *nowhere", 2, "No anchor"],
  ["title: !!js/function a", 1, "Unresolved tag"],
  ["title: a\n[a]: b", 2, "plain name"],
  ['title: a\nintent: "\\0"', 2, "NUL"],
  ['intent: "\\ud800"', 1, "surrogate"],
  ["t\0i\0t\0", 1, "UTF-8"],
])("%j is refused on line %i", (text, line, words) => {
  expect(check(text).problems[0]).toMatchObject({ code: "schema", line, message: expect.stringContaining(words) });
});

describe("limits", () => {
  const MIB = 2 ** 20;
  const doubling = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join("\n");
  test.each([
    ["32 levels", "[".repeat(5 * MIB)],
    ["32 levels", "- ".repeat(2 * MIB)],
    ["32 levels", "a: &a [*a]"],
    ["25,000 values", `[${"1,".repeat(2 * MIB)}]`],
    ["25,000 values once its aliases", `a0: &a0 x\n${doubling}`],
    ["characters once its aliases", `[&a ${"x".repeat(MIB)}${", *a".repeat(5)}]`],
    ["200 aliases", `[&a x${", *a".repeat(201)}]`],
    ["150,000 YAML tokens", `[${",".repeat(4 * MIB)}]`],
    ["50,000 lines", `a: |\n${"\n".repeat(4 * MIB)}`],
    ["characters in quotes", `a: '${"x".repeat(4 * MIB)}'`],
    ["characters in one key", `${"k".repeat(201)}: 1`],
    ["100 keys", Array.from({ length: 101 }, (_, n) => `k${n}: 1`).join("\n")],
    ["1,000 entries", `[${"1,".repeat(1001)}]`],
    ["% directive", `%${"a ".repeat(MIB)}\n---\n`],
  ])("%s", (words, text) => {
    expect(problemsOf(text)).toEqual([expect.stringContaining(words)]);
  });

  test("the largest spec that the schema allows is within them", () => {
    const named = (count: number, entry: () => object) =>
      Object.fromEntries(Array.from({ length: count }, (_, n) => [`k${n}`, entry()]));
    const datasets = named(8, () => ({
      sql: "x".repeat(100_000),
      dimensions: named(12, () => ({ label: "A", domains: Array.from({ length: 200 }, (_, n) => `m${n}`) })),
      measures: named(24, () => ({ agg: "sum", column: "a", label: "A", unit: { kind: "currency" } })),
    }));
    const spec = specWith({ datasets, tiles: Array.from({ length: 64 }, () => ({ type: "kpi", measure: "k0" })) });
    for (const text of [stringify(spec), JSON.stringify(spec, null, 2)]) {
      expect(readDocument(text)).toMatchObject({ value: spec, problems: [] });
    }
  });

  test("an answer lists 200 problems, and says that there are more", () => {
    const problems = problemsOf(specWith({ tiles: Array.from({ length: 64 }, () => ({ type: "chart", w: 0 })) }));
    expect(problems).toHaveLength(200);
    expect(problems.at(-1)).toContain("more problems");
  });
});
