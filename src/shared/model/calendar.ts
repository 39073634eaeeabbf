import type { Grain } from "./query.ts";
import { WEEKDAYS, type Weekday } from "./view.ts";

const MONTHS_IN = { month: 1, quarter: 3, year: 12 };

function toDate(day: string): Date {
  return new Date(`${day}T00:00:00Z`);
}

function toDay(date: Date): string {
  return date.toISOString().slice(0, -"T00:00:00.000Z".length);
}

/** Whether the text is a day of the calendar, written `YYYY-MM-DD`. */
export function isDay(text: string): boolean {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) return false;
  const date = toDate(text);
  return !Number.isNaN(date.getTime()) && toDay(date) === text;
}

/** The first day of the bucket that holds `day`. */
export function bucketStart(day: string, grain: Grain, weekStart: Weekday): string {
  if (grain === "day") return day;
  const date = toDate(day);
  if (grain === "week") date.setUTCDate(date.getUTCDate() - ((date.getUTCDay() - WEEKDAYS.indexOf(weekStart) + 7) % 7));
  else date.setUTCMonth(date.getUTCMonth() - (date.getUTCMonth() % MONTHS_IN[grain]), 1);
  return toDay(date);
}

/** The bucket `count` after the one that starts on `start`; `count` may be negative. */
export function addBuckets(start: string, grain: Grain, count: number): string {
  const date = toDate(start);
  if (grain === "day" || grain === "week") date.setUTCDate(date.getUTCDate() + count * (grain === "week" ? 7 : 1));
  else date.setUTCMonth(date.getUTCMonth() + count * MONTHS_IN[grain]);
  return toDay(date);
}

/** Splits `day:month`. The grain is as written, and may be none of the known ones. */
export function splitGrain(name: string): { key: string; grain: string | undefined } {
  const colon = name.indexOf(":");
  return colon < 0 ? { key: name, grain: undefined } : { key: name.slice(0, colon), grain: name.slice(colon + 1) };
}
