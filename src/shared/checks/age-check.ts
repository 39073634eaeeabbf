import { addBuckets, bucketStart } from "../model/calendar.ts";
import type { AgeCheck, Verdict } from "../model/check.ts";

const HOUR_MS = 3_600_000;
const DAY_LENGTH = "YYYY-MM-DD".length;
const OFFSET = /[+-]\d\d:\d\d$/;

/** `YYYY-MM-DDThh:mm:ss` on the zone's clocks, which sorts as text. Swedish writes dates that way. */
function wallClock(instant: Date, timeZone: string): string {
  return instant.toLocaleString("sv-SE", { timeZone }).replace(" ", "T");
}

function monthsBefore(day: string, months: number): string {
  const sameDay = addBuckets(day, "month", -months);
  const lastDay = addBuckets(addBuckets(bucketStart(day, "month", "monday"), "month", 1 - months), "day", -1);
  // A month before 31 March is the end of February.
  return [sameDay, lastDay].sort()[0];
}

/** `newest` is a day, or for an age in hours perhaps an ISO timestamp. A day is as young as its last moment. */
export function judgeAge(check: AgeCheck, newest: string | null, timezone: string, now: Date): Verdict {
  const { subject, count, unit } = check;
  const age = `${count} ${unit}${count === 1 ? "" : "s"}`;
  if (newest === null) return { failed: `"${subject}" holds no date, so it can't meet a max_age of ${age}.` };

  const since = new Date(now.getTime() - (unit === "hour" ? count * HOUR_MS : 0));
  const clock = wallClock(since, timezone);
  const day = clock.slice(0, DAY_LENGTH);
  let oldest = clock;
  if (unit === "month") oldest = monthsBefore(day, count);
  else if (unit !== "hour") oldest = addBuckets(day, unit, -count);
  else if (newest.length === DAY_LENGTH) oldest = day;

  if (OFFSET.test(newest) ? new Date(newest) >= since : newest >= oldest) return "passed";
  return {
    failed: `The newest "${subject}" is ${newest}. A max_age of ${age} needs ${oldest} or later (${timezone}).`,
  };
}
