import { addBuckets } from "../../model/calendar.ts";
import type { Result, Value } from "../../model/query.ts";
import { bucketOf, DayFilter, stepOf } from "../days.ts";
import type { Field } from "../fields.ts";
import type { PageContext } from "../tile.ts";

/** The most empty periods that are given a place. */
const MAX_EMPTY = 400;

export interface Axis {
  members: Value[];
  /** Empty periods were too many, and are left out. */
  gapped: boolean;
}

export const GAPPED = "The dates span too many periods to show, so those with no records are left out.";

/** Dates are asked for newest first, so that a limit keeps the latest. */
export function axisSort({ kind, name }: Field): string | undefined {
  return kind === "date" ? `${name}:desc` : undefined;
}

/** The members of rows in `axisSort` order. Dates go by the calendar, with the empty periods that pass the filters. */
export function axisOf(rows: Result["rows"], field: Field, page: PageContext): Axis {
  const listed = rows.map((row) => row[field.key]);
  if (field.kind !== "date") return { members: listed, gapped: false };
  const days = listed.filter((day) => typeof day === "string").reverse();
  const undated = listed.filter((day) => day === null);
  const [step, found, filter] = [stepOf(days, field.grain), new Set(days), new DayFilter(field.key, page)];
  const periods = days.slice(0, 1);
  for (let day = days[0], count = 0; day !== days.at(-1); count++) {
    if (count > days.length + MAX_EMPTY) return { members: [...days, ...undated], gapped: true };
    day = addBuckets(day, step, 1);
    if (found.has(day) || filter.passing(bucketOf(day, field.grain, page.view)).length > 0) periods.push(day);
  }
  return { members: [...periods, ...undated], gapped: false };
}
