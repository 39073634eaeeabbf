import { addBuckets, bucketStart } from "../model/calendar.ts";
import type { Time } from "./time.ts";

/** How the data ends. A KPI of a period that has barely begun would show a collapse that never happened. */
export interface Ending {
  /** The latest period has too few rows to stand for a whole one, or the one before it has none. */
  isThin: boolean;
  /** For a table that is still filling: a filter's default that leaves out the running period. */
  window?: string;
}

const MAX_WINDOW = { day: 90, week: 52, month: 36, quarter: 60, year: 100 };

/** `today` is given for a source that goes on getting rows. */
export function endingOf({ field, grain, periods }: Time, isWhole: boolean, today?: string): Ending {
  if (!grain || field.role !== "date" || field.values[0].length < 10) return { isThin: false };
  const days = field.values.map((value) => value.slice(0, 10)).sort();
  const bucketOf = (day: string): string => bucketStart(day, grain, "monday");
  if (grain !== "day" && days.every((day) => day.endsWith("-01") && day === bucketOf(day))) return { isThin: false };
  const last = days[days.length - 1];
  const start = bucketOf(last);
  if (today && last <= today && start === bucketOf(today) && days[0] < addBuckets(start, grain, -2)) {
    let count = 2;
    while (count < MAX_WINDOW[grain] && addBuckets(start, grain, -count) > days[0]) count++;
    return { isThin: false, window: `last ${count} ${grain}s` };
  }
  if (!isWhole) {
    const [from, to] = [start, addBuckets(start, grain, 1)].map(Date.parse);
    return { isThin: grain !== "day" && Date.parse(last) - from < (to - from) / 2 };
  }
  const buckets = periods.flatMap((day) => (day ? bucketOf(day) : []));
  const latest = buckets.filter((bucket) => bucket === start).length;
  const followsGap = !buckets.includes(addBuckets(start, grain, -1));
  return { isThin: followsGap || latest < (0.5 * buckets.length) / new Set(buckets).size };
}
