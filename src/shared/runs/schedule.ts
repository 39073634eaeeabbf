import { Cron } from "croner";

export function nextScheduled(
  { cron, timezone }: { cron: string | null; timezone: string },
  after: number,
): number | null {
  if (cron === null) return null;
  return new Cron(cron, { timezone }).nextRun(new Date(after))?.getTime() ?? null;
}
