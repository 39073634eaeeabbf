import type { KpiTile } from "../../model/grid-view.ts";
import { GRAINS, type Grain } from "../../model/query.ts";
import type { View } from "../../model/view.ts";
import { bucketOf, DayFilter, daysEarlier, lengthOf, monthsEarlier, type Span, sameSpan } from "../days.ts";
import type { Field } from "../fields.ts";
import { bucketFormatter, dayFormat } from "../format.ts";
import { resolveSelection } from "../selection.ts";
import type { PageContext } from "../tile.ts";

export const BUCKETS_IN_YEAR: Record<Grain, number> = { day: 366, week: 52, month: 12, quarter: 4, year: 1 };

/** The days that `span`, which lies in one bucket, is compared with. A year is 52 weeks, so that weekdays match. */
export function baseOfBucket(span: Span, { compare }: KpiTile, grain: Grain, view: View): Span {
  const yearly = compare === "previous_year";
  if (grain === "week") return daysEarlier(span, 7 * (yearly ? BUCKETS_IN_YEAR.week : 1));
  if (yearly) return monthsEarlier(span, 12, view);
  return grain === "day" ? daysEarlier(span, 1) : monthsEarlier(span, 12 / BUCKETS_IN_YEAR[grain], view);
}

/** Whole months are compared with as many months, and any other range with as many days. */
export function baseOfRange(span: Span, { compare }: KpiTile, view: View): Span {
  if (compare === "previous_year") return monthsEarlier(span, 12, view);
  const months = { from: bucketOf(span.from, "month", view).from, to: bucketOf(span.to, "month", view).to };
  if (!sameSpan(span, months)) return daysEarlier(span, lengthOf(span));
  const [first, last] = [span.from, span.to].map((day) => 12 * Number(day.slice(0, 4)) + Number(day.slice(5, 7)));
  return monthsEarlier(span, last - first + 1, view);
}

/** The days of a bucket that the filters leave, if they are in a row. */
export function partLeft(bucket: Span, { key }: Field, page: PageContext): Span | undefined {
  const days = new DayFilter(key, page).passing(bucket);
  const span = { from: days[0], to: days[days.length - 1] };
  return days.length > 0 && lengthOf(span) === days.length ? span : undefined;
}

export function selectedRange({ key }: Field, page: PageContext): Span | undefined {
  const { bounds, isRange } = new DayFilter(key, page);
  const { from, to } = bounds;
  return isRange && from !== undefined && to !== undefined && from <= to ? { from, to } : undefined;
}

export function isOver({ to }: Span, { key }: Field, view: View): boolean {
  const yesterday = resolveSelection(view, { [key]: { last: 1, unit: "day" } }, new Date())[key];
  return to <= String(yesterday.to);
}

export function dayName(day: string, view: View): string {
  return spanName({ from: day, to: day }, view);
}

/** `Mar 2026` for a bucket, else `Mar 1 – 15, 2026`. */
export function spanName(span: Span, view: View): string {
  const grain = GRAINS.find((each) => sameSpan(span, bucketOf(span.from, each, view)));
  if (grain) return `${grain === "week" ? "week of " : ""}${bucketFormatter(grain, view.locale)(span.from)}`;
  return dayFormat(view.locale, { dateStyle: "medium" }).formatRange(new Date(span.from), new Date(span.to));
}
