import type { Pointer } from "../access/pointer.ts";
import type { DashboardStatus, Run } from "./dashboard-api.ts";
import { type State, timestamp } from "./state.ts";

/** How long after its scheduled time a refresh may take before readers are told. */
const OVERDUE_MS = 30 * 60_000;

/** What readers should see. */
export function pointerOf(state: State): Pointer | null {
  const { target, live } = state;
  if (!target) return null;
  const { revision, version } = live ?? target;
  return {
    dashboard: target.id,
    access: target.access,
    revision,
    version,
    state: live ? "ready" : state.failing && !state.active ? "failed" : "updating",
    live: live && { id: live.id, refreshedAt: live.refreshedAt },
    partial: live?.partial ?? false,
    checks: live?.checks ?? [],
    earlier: state.garbage.flatMap(({ snapshot }) => snapshot ?? []),
    stale: state.failing,
    overdueAt: state.dueAt === null ? null : state.dueAt + OVERDUE_MS,
  };
}

/** What authors are told: never more than readers can see. */
export function statusOf(state: State): DashboardStatus {
  const { shown } = state;
  return {
    live_version: shown?.live && !shown.partial ? shown.version : null,
    state: shown?.state ?? "updating",
    snapshot: shown?.live?.id ?? null,
    refreshed_at: shown?.live?.refreshedAt ?? null,
    next_refresh_at: state.nextRefreshAt === null ? null : timestamp(state.nextRefreshAt),
    last_run: runsOf(state)[0] ?? null,
  };
}

export function runsOf({ waiting, active, ended, unshownRuns }: State): Run[] {
  const runs = ended.map((run) => (unshownRuns.includes(run.id) ? unfinished(run.id, run.started_at, run.rows) : run));
  if (active) runs.unshift(unfinished(active.id, active.startedAt, active.rows));
  if (waiting) runs.unshift(unfinished(waiting.id, null, 0));
  return runs;
}

function unfinished(id: string, startedAt: string | null, rows: number): Run {
  return { id, status: startedAt ? "running" : "queued", started_at: startedAt, finished_at: null, rows, problems: [] };
}
