import { z } from "zod";
import type { Author } from "../../../shared/control/context.ts";
import { summarize } from "../../../shared/operations/dashboards.ts";
import type { DashboardSummary } from "../../../shared/operations/summaries.ts";
import { isOpen, pauses } from "../../../shared/operations/waiting.ts";
import type { Run } from "../../../shared/runs/dashboard-api.ts";
import { compact } from "./tool.ts";

/** With a publish's own checks, the default stays inside the minute after which most clients give up. */
export const DEFAULT_WAIT_SECONDS = 25;

export const waitSeconds = z.int().min(0).max(120).describe("How long to wait for the data");

/** Asks until nothing is pending or the time is up, and returns the last answer. */
export async function waitWhile<Answer>(
  ask: () => Promise<Answer>,
  isPending: (answer: Answer) => unknown,
  seconds: number,
): Promise<Answer> {
  const deadline = Date.now() + 1000 * seconds;
  for (const pause = pauses(); ; await scheduler.wait(pause.next().value)) {
    const answer = await ask();
    if (!isPending(answer) || Date.now() >= deadline) return answer;
  }
}

/** Even a version that is live at once may have newer data on its way, so this waits for any run. */
export function settledSummary(author: Author, slug: string, seconds: number): Promise<DashboardSummary> {
  return waitWhile(
    () => summarize(author, slug),
    (now) => isOpen(now.last_run),
    seconds,
  );
}

export function describeRun(run: Run | null | undefined): object | undefined {
  if (!run) return undefined;
  const next = isOpen(run) ? "It goes on. Call get_dashboard with wait_seconds." : null;
  return compact({ status: run.status, rows: run.rows, problems: run.problems, next });
}
