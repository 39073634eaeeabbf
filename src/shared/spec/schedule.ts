import { Cron } from "croner";

const CRON_LINES = new Map<string, string | null>([
  ["manual", null],
  ["hourly", "0 * * * *"],
  ["daily", "0 6 * * *"],
  ["weekly", "0 6 * * 1"],
  ["monthly", "0 6 1 * *"],
]);

export const NAMED_SCHEDULES = [...CRON_LINES.keys()];

/** A spec's schedule as a five-field cron line, or null if it refreshes only on request. */
export function cronLine(schedule = "manual"): string | null {
  const named = CRON_LINES.get(schedule);
  return named === undefined ? schedule.trim().split(/\s+/).join(" ") : named;
}

/** Whether it is a named schedule, or a five-field cron line that comes round. */
export function isSchedule(schedule: string): boolean {
  const line = cronLine(schedule);
  if (line === null) return true;
  // With a colon, croner would read the line as a date.
  if (line.split(" ").length !== 5 || line.includes(":")) return false;
  try {
    return new Cron(line).nextRun() !== null;
  } catch {
    return false;
  }
}
