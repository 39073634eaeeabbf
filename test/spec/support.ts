import { stringify } from "yaml";
import { compile } from "../../src/shared/compile/compile.ts";
import type { Delivery } from "../../src/shared/compile/delivery.ts";
import { parseSpec } from "../../src/shared/compile/parse-spec.ts";
import type { ResultColumn } from "../../src/shared/sources/source.ts";

export const COLUMNS = (
  [
    ["day", "date", "date"],
    ["at", "timestamptz", "timestamp with time zone"],
    ["region", "text", "text"],
    ["plan", "text", "text"],
    ["paid", "boolean", "boolean"],
    ["customer_id", "decimal", "bigint"],
    ["Amount", "decimal", "numeric"],
    ["cost", "double", "double precision"],
    ["ending_arr", "decimal", "numeric"],
    ["new_arr", "decimal", "numeric"],
    ["price", null, "money"],
    ["constructor", "text", "text"],
  ] as const
).map(([name, type, typeName]): ResultColumn => ({ name, type, typeName }));

const DELIVERIES: Record<string, Delivery> = { self: "sample", inline: "in-file" };

type Parts = Partial<Record<"dimensions" | "measures" | "dataset" | "source", object>> & Record<string, unknown>;

export function specWith({ dimensions = {}, measures = {}, dataset = {}, source = {}, ...top }: Parts = {}) {
  return {
    title: "Orders",
    source: { connection: "shop", ...source },
    datasets: {
      main: {
        sql: "select * from orders",
        dimensions: { day: {}, region: {}, ...dimensions },
        measures: { revenue: { agg: "sum", column: "amount" }, orders: { agg: "count" }, ...measures },
        ...dataset,
      },
    },
    tiles: [{ type: "kpi", measure: "revenue" }],
    ...top,
  };
}

/** What a publish does with a spec, given as text or as data, if every statement returns `columns`. */
export function check(spec: string | object, columns = COLUMNS) {
  const parsed = parseSpec(typeof spec === "string" ? spec : stringify(spec));
  const facts = Object.fromEntries(Object.keys(parsed.spec?.datasets ?? {}).map((key) => [key, columns]));
  const delivery = DELIVERIES[parsed.spec?.source.connection ?? ""] ?? "served";
  const compiled = parsed.spec && compile(parsed.spec, { columns: facts, delivery });
  return { ...compiled, problems: parsed.locate([...parsed.problems, ...(compiled?.problems ?? [])]) };
}

export function compiled(spec: string | object) {
  const { problems, view, extracts, warnings } = check(spec);
  if (problems.length > 0 || !view || !extracts) throw new Error(JSON.stringify(problems));
  return { view, extracts, warnings };
}

/** Each problem as `code path: message`. */
export function problemsOf(spec: string | object, columns = COLUMNS) {
  return check(spec, columns).problems.map(({ code, path, message }) => `${code} ${path}: ${message}`);
}
