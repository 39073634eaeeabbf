import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { type Expression, parseFormula } from "../../src/shared/compile/formula-parser.ts";
import { renderPage } from "../../src/shared/page/render.ts";
import { readDocument } from "../../src/shared/spec/document.ts";
import { specSchema } from "../../src/shared/spec/schema.ts";
import { firstViewQuery } from "../../src/shared/tiles/queries.ts";
import { check, specWith } from "./support.ts";

const SEED = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 400) };

const SPEC = specWith({
  source: { schedule: "daily", timezone: "Europe/Berlin" },
  theme: { accent: "#123456", font: "serif" },
  locale: "de-DE",
  dimensions: { plan: { domains: ["free", "pro"] }, customer_id: { label: "Customer" } },
  measures: {
    p90: { agg: "percentile_cont", column: "cost", percentile: 0.9, where: { plan: { not_in: ["free"] } } },
    share: { ratio: { num: "revenue", den: "revenue", den_scope: "all" }, unit: { kind: "percent" } },
    margin: { formula: "(revenue - p90) / orders" },
  },
  tiles: [
    { type: "filter", dimension: "day", default: "last 3 months" },
    { type: "filter", dimension: "customer_id", range: true, default: { from: 1, to: 5 } },
    { type: "chart", chart: "bar", x: "day:month", series: "plan", measure: "share", limit: 5, other: true },
    { type: "table", columns: ["region", "margin"], sort: "margin:desc" },
    { type: "text", body: "# Notes" },
  ],
});
const TEXT = stringify(SPEC);

/** Either it is refused with located problems, or it makes a page. */
function expectVerdict(text: string) {
  const { problems, view } = check(text);
  for (const { line, message, path } of problems) {
    expect(line).toBeGreaterThanOrEqual(1);
    expect(line).toBeLessThanOrEqual(text.split(/\r\n?|\n/).length);
    expect(path).toMatch(/^(\/|$)/);
    expect(message).not.toMatch(/undefined|\[object|Invalid input/);
  }
  if (problems.length > 0) return;
  if (!view) throw new Error("Neither problems nor a view");
  expect(specSchema.safeParse(readDocument(text).value).success).toBe(true);
  firstViewQuery(view, new Date(0));
  renderPage({ view, status: { state: "ready", snapshot: null, refreshed_at: null, stale: false } });
}

test("the spec that is damaged below is good", () => {
  expect(check(TEXT).problems).toEqual([]);
});

test("damaged text gets a verdict", () => {
  const piece = fc.constantFrom(
    ..."[]{},:#|>'\"\t\r\n\\%?!- ",
    "",
    "&a ",
    "*a",
    "\n---\n",
    "\n...\n",
    "!!",
    "\uFEFF",
    "\x1f",
    "\x02",
    "\x18",
  );
  const edit = fc.tuple(fc.nat(TEXT.length), fc.nat(6), piece);
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 4 }), (edits) => {
      expectVerdict(edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), TEXT));
    }),
    SEED,
  );
});

test("damaged data gets a verdict", () => {
  const slots = (value: unknown): [object, string][] =>
    typeof value === "object" && value !== null
      ? Object.entries(value).flatMap(([key, child]): [object, string][] => [[value, key], ...slots(child)])
      : [];
  const known = slots(SPEC);
  const keys = fc.constantFrom(...known.map(([, key]) => key), "constructor", "toString", "length");
  const values = fc.oneof(
    fc.constantFrom(undefined, ...known.map(([owner, key]) => Reflect.get(owner, key))),
    keys,
    fc.jsonValue({ maxDepth: 1 }),
  );
  const edit = fc.tuple(fc.nat(), fc.option(keys, { freq: 2 }), values);
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const spec = structuredClone(SPEC);
      for (const [at, otherKey, value] of edits) {
        const all = slots(spec);
        const [owner, key] = all[at % all.length];
        Reflect.set(owner, Array.isArray(owner) ? key : (otherKey ?? key), structuredClone(value));
      }
      expectVerdict(JSON.stringify(spec, null, 1));
    }),
    SEED,
  );
});

test("plain data is read as the yaml library reads it", () => {
  const text = fc.oneof(fc.string(), fc.string({ minLength: 200, maxLength: 300 }));
  const data = fc.array(
    fc.oneof(text, fc.double({ noNaN: true }), fc.dictionary(fc.stringMatching(/^[a-z ]+$/), text)),
  );
  fc.assert(
    fc.property(data, fc.boolean(), (value, asJson) => {
      const written = asJson ? JSON.stringify(value) : stringify(value);
      expect(readDocument(written).value).toEqual(parse(written));
    }),
    { ...SEED, numRuns: SEED.numRuns / 5 },
  );
});

function evaluate(expression: Expression): number {
  if (expression.op === "number") return expression.value;
  if (expression.op === "measure") return 7;
  const [left, right] = [evaluate(expression.left), evaluate(expression.right)];
  return { "+": left + right, "-": left - right, "*": left * right, "/": left / right }[expression.op];
}

test("a formula parses if, and means what, it does in JavaScript", () => {
  const operand = fc.constantFrom("m", "2", "0.5", "3e2", "( m", "5 )", "- m", "( m - 1 )", "(", "");
  const steps = fc.array(fc.tuple(fc.constantFrom("+", "-", "*", "/"), operand), { maxLength: 6 });
  let parsed = 0;
  fc.assert(
    fc.property(operand, steps, (first, rest) => {
      const text = [first, ...rest.flat()].join(" ");
      // JavaScript would read these as a regular expression.
      fc.pre(!/(^|[-+*/(])\s*\//.test(text));
      const expression = parseFormula(text);
      const reference = () => new Function("m", `return [${text}\n, 0][0] ?? missing`)(7);
      if ("error" in expression) return void expect(reference).toThrow();
      parsed++;
      const [ours, theirs] = [evaluate(expression), reference()];
      expect(Number.isFinite(ours) ? ours + 0 : null).toBe(Number.isFinite(theirs) ? theirs + 0 : null);
    }),
    SEED,
  );
  expect(parsed).toBeGreaterThan(SEED.numRuns / 10);
});

test("any text is a formula or an error", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) => {
      expect(parseFormula(text)).toSatisfy((result: object) => "op" in result || "error" in result);
    }),
    SEED,
  );
});
