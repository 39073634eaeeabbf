import type { Filters, Query, Value } from "../src/shared/model/query.ts";
import type { Case } from "./cases.ts";
import type { Rows } from "./duck.ts";
import { MEASURES, OF_DOUBLES, STOCK } from "./measures.ts";
import type { Expected } from "./peer.ts";

/** Throws unless Islet gave the peer's rows, in the peer's order. */
export function checkResult(subject: Case, query: Query, filters: Filters, result: Expected, expected: Expected): void {
  const [ours, theirs] = [comparable(result), comparable(expected)];
  const agrees = (key: string, a: Value | undefined, b: Value): boolean => {
    if (a === null || b === null || !query.measures?.includes(key)) return a === b;
    return Math.abs(Number(a) - Number(b)) <= tolerance(subject, key, Number(b));
  };
  const wrong = theirs.findIndex((row, at) => Object.keys(row).some((key) => !agrees(key, ours[at]?.[key], row[key])));
  if (wrong < 0 && ours.length === theirs.length) return;
  const at = wrong < 0 ? theirs.length : wrong;
  const facts = { query, filters, islet: ours[at] ?? null, duckdb: theirs[at] ?? null };
  throw new Error(`Islet and DuckDB disagree: ${JSON.stringify(facts)}`);
}

export function checkSame(what: string, ours: unknown, theirs: unknown): void {
  if (String(ours) !== String(theirs)) throw new Error(`${what}: Islet has ${ours}, and the peer ${theirs}`);
}

/** A group with no records in a stock's period is a row of null to Islet, and no row to the peer. */
function comparable({ rows, other }: Expected): Rows {
  return [...rows.filter((row) => row[STOCK] !== null), ...(other ? [other] : [])];
}

function tolerance({ hasDoubles }: Case, measure: string, expected: number): number {
  const isCount = measure === "orders" || measure === "customers";
  const { absolute = 0, relative = 0 } = (hasDoubles && !isCount ? OF_DOUBLES : MEASURES[measure].tolerance) ?? {};
  return absolute + relative * Math.abs(expected);
}
