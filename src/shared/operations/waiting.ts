import type { Run } from "../runs/dashboard-api.ts";
import type { DashboardSummary } from "./summaries.ts";

export function isOpen(run: Run | null | undefined): run is Run {
  return run?.status === "queued" || run?.status === "running";
}

/** The run that may yet make a version live. A version whose data is already live starts none. */
export function runBefore(version: number, { live_version, last_run }: DashboardSummary): Run | undefined {
  return (live_version ?? 0) < version && isOpen(last_run) ? last_run : undefined;
}

/** The pauses between questions about a run, in milliseconds. */
export function* pauses(): Generator<number, never> {
  for (let pause = 50; ; pause = Math.min(pause * 1.3, 1000)) yield pause;
}
