import { addBuckets, bucketStart, splitGrain } from "../model/calendar.ts";
import type { Filter, Grain } from "../model/query.ts";
import type { View } from "../model/view.ts";
import { fieldOf } from "./fields.ts";
import type { PageContext } from "./tile.ts";

/** Days in a row, with both ends. */
export interface Span {
  from: string;
  to: string;
}

const DAY_MS = 86_400_000;

function addDays(day: string, count: number): string {
  return addBuckets(day, "day", count);
}

export function lengthOf({ from, to }: Span): number {
  return (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
}

export function bucketOf(day: string, grain: Grain, { weekStart }: View): Span {
  const from = bucketStart(day, grain, weekStart);
  const next = addBuckets(from, grain, 1);
  return { from, to: next.length > from.length ? "9999-12-31" : addDays(next, -1) };
}

/** Days that all start a month, or lie whole weeks apart, are a statement's names for months or weeks. */
export function stepOf(days: string[], grain: Grain): Grain {
  if (grain !== "day") return grain;
  if (days.every((day) => day.endsWith("-01"))) return "month";
  return days.length > 2 && days.every((to) => lengthOf({ from: days[0], to }) % 7 === 1) ? "week" : "day";
}

export function sameSpan(a: Span, b: Span): boolean {
  return a.from === b.from && a.to === b.to;
}

/** The same days of an earlier month. Its last day stands for those that it lacks, and for a last day at the end. */
export function monthsEarlier({ from, to }: Span, months: number, view: View): Span {
  const moved = (day: string, isEnd: boolean): string => {
    const own = bucketOf(day, "month", view);
    const earlier = bucketOf(addBuckets(own.from, "month", -months), "month", view);
    const same = earlier.from.slice(0, -2) + day.slice(-2);
    return same > earlier.to || (isEnd && day === own.to) ? earlier.to : same;
  };
  return { from: moved(from, false), to: moved(to, from !== to) };
}

export function daysEarlier({ from, to }: Span, days: number): Span {
  return { from: addDays(from, -days), to: addDays(to, -days) };
}

/** The page's filters on one date dimension, at whichever grains, as the days that they let through. */
export class DayFilter {
  private readonly conditions: { grain: Grain; filter: Filter }[];
  private readonly view: View;

  constructor(key: string, { filters, view }: PageContext) {
    this.view = view;
    this.conditions = Object.entries(filters)
      .filter(([name]) => splitGrain(name).key === key)
      .map(([name, filter]) => ({ grain: fieldOf(view, name).grain, filter }));
  }

  /** No day outside these passes. */
  get bounds(): Partial<Span> {
    const ends = (end: keyof Span): string[] =>
      this.conditions.flatMap(({ grain, filter }) => {
        const named = filter.in?.filter((day) => day !== null).sort();
        const days = [filter[end], named?.at(end === "from" ? 0 : -1)].filter((day) => day !== undefined);
        return days.map((day) => bucketOf(String(day), grain, this.view)[end]);
      });
    return { from: ends("from").sort().at(-1), to: ends("to").sort().at(0) };
  }

  get isRange(): boolean {
    return this.conditions.every(
      ({ filter }) => (filter.in?.length ?? 1) === 1 && !filter.not_in?.length && !filter.contains,
    );
  }

  passing({ from, to }: Span): string[] {
    const days = Array.from({ length: lengthOf({ from, to }) }, (_, count) => addDays(from, count));
    return this.conditions.reduce((left, { grain, filter }) => left.filter(this.testOf(grain, filter)), days);
  }

  passesAll(span: Span): boolean {
    return this.conditions.length === 0 || this.passing(span).length === lengthOf(span);
  }

  private testOf(grain: Grain, { from, to, contains = "", ...lists }: Filter): (day: string) => boolean {
    const start = (day: unknown): string => bucketStart(String(day), grain, this.view.weekStart);
    const [wanted, unwanted] = [lists.in, lists.not_in].map(
      (days) => days && new Set(days.filter((day) => day !== null).map(start)),
    );
    return (day) => {
      const bucket = start(day);
      const inRange = (from === undefined || bucket >= start(from)) && (to === undefined || bucket <= start(to));
      return inRange && (wanted?.has(bucket) ?? true) && !unwanted?.has(bucket) && bucket.includes(contains);
    };
  }
}
