import { Cron } from "croner";
import type { Target } from "./state.ts";

export function nextScheduled({ cron, timezone }: Pick<Target, "cron" | "timezone">, after: number): number | null {
  if (cron === null) return null;
  return new Cron(cron, { timezone }).nextRun(new Date(after))?.getTime() ?? null;
}
