import type { Result, Value } from "../model/query.ts";
import type { MeasureView } from "../model/view.ts";
import { type Field, isZeroWhenEmpty } from "./fields.ts";

export function isCut(result: Result): boolean {
  return result.rows.length < result.total_rows;
}

export function isUnavailable(result: Result, measure: string): boolean {
  return result.unavailable?.some((each) => each.measure === measure) ?? false;
}

/** Finds a group's figure by its members. A group that the result lacks has no records. */
export function figureFinder(result: Result, fields: Field[], measure: MeasureView): (...members: Value[]) => Value {
  const rows = new Map(result.rows.map((row) => [JSON.stringify(fields.map(({ key }) => row[key])), row]));
  const ofNothing = isZeroWhenEmpty(measure) && !isUnavailable(result, measure.key) ? 0 : null;
  return (...members) => {
    const row = rows.get(JSON.stringify(members));
    return row ? row[measure.key] : ofNothing;
  };
}
