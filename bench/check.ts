import type { Filters, Result, Value } from "../src/shared/engine/query.ts";
import type { Case, Page } from "./cases.ts";
import type { Rows } from "./peer.ts";

const OF_DOUBLES = 1e-9;
/** DuckDB cuts the median of decimals to their scale. Casting them would be exact, but would slow it down. */
const HALF_A_CENT = 0.005 + 1e-7;

/** Throws unless Islet gave the peer's rows, in the peer's order. */
export function checkAnswer(subject: Case, page: Page, filters: Filters, results: Result[], expected: Rows[]): void {
  page.queries.forEach((query, index) => {
    const [ours, theirs] = [results[index].rows, expected[index]];
    const agrees = (key: string, a: Value | undefined, b: Value): boolean => {
      if (a === null || b === null || !query.measures?.includes(key)) return a === b;
      return Math.abs(Number(a) - Number(b)) <= tolerance(subject, key, Number(b));
    };
    const wrong = theirs.findIndex((row, at) =>
      Object.keys(row).some((key) => !agrees(key, ours[at]?.[key], row[key])),
    );
    if (wrong < 0 && ours.length === theirs.length) return;
    const at = wrong < 0 ? theirs.length : wrong;
    const facts = { case: subject.name, query, filters, islet: ours[at] ?? null, duckdb: theirs[at] ?? null };
    throw new Error(`Islet and DuckDB disagree: ${JSON.stringify(facts)}`);
  });
}

function tolerance({ hasDoubles }: Case, measure: string, expected: number): number {
  if (measure === "orders" || measure === "customers") return 0;
  if (hasDoubles) return OF_DOUBLES * Math.abs(expected);
  return measure === "median_amount" ? HALF_A_CENT : 0;
}
