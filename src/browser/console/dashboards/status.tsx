import type { VNode } from "preact";
import type { DashboardSummary } from "../../../shared/operations/summaries.ts";
import { isOpen } from "../../../shared/operations/waiting.ts";
import type { Run } from "../../../shared/runs/dashboard-api.ts";
import { counted } from "../../../shared/words.ts";
import { labelOf } from "../wording.ts";

const TONES: Record<string, string> = { ready: "good", landed: "good", held: "warn", failed: "bad" };

export function isStopped(run: Run | null | undefined): run is Run {
  return run?.status === "held" || run?.status === "failed";
}

/** How soon to ask again, in milliseconds. */
export function pollingInterval(dashboards: (DashboardSummary | undefined)[]): number {
  return dashboards.some((each) => each?.state === "updating" || isOpen(each?.last_run)) ? 750 : 10_000;
}

function Badge({ status }: { status: string }): VNode {
  return <span class={`badge ${TONES[status] ?? ""}`}>{labelOf(status)}</span>;
}

export function RunBadge({ run }: { run: Run }): VNode {
  const { status } = run;
  if (!isOpen(run)) return <Badge status={status} />;
  return (
    <span class="badge">
      <span class="spinner" />
      {run.status === "queued" ? "Queued" : `Reading${run.rows > 0 ? `: ${counted(run.rows, "row")}` : ""}`}
    </span>
  );
}

/** A run that is under way or has been stopped says more than `ready` does. */
export function StateBadge({ dashboard: { state, last_run: run } }: { dashboard: DashboardSummary }): VNode {
  return isOpen(run) || isStopped(run) ? <RunBadge run={run} /> : <Badge status={state} />;
}
