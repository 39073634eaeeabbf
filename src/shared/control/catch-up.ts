import { unsyncedDashboards } from "../db/dashboards.ts";
import { justDue } from "../db/due.ts";
import { dashboardStub } from "../runs/dashboard-stub.ts";
import type { ControlPlane } from "./context.ts";
import { logSyncFailure, syncDashboard } from "./sync.ts";

/** Keeps one cron invocation well inside its subrequests. */
const MAX_CALLS_AT_ONCE = 400;

/** Finishes what a crash between a commit and its sync left undone. */
export async function syncPending(control: ControlPlane): Promise<void> {
  for (const id of await unsyncedDashboards(control.db, MAX_CALLS_AT_ONCE)) {
    await syncDashboard(control, id).catch((error: unknown) => logSyncFailure(id, error));
  }
}

/** In case an alarm was lost. Only dashboards that have just been due are woken, so idle ones cost nothing. */
export async function wakeDue({ db, env }: ControlPlane, now: number, since: number): Promise<void> {
  for (const id of (await justDue(db, now, since)).slice(0, MAX_CALLS_AT_ONCE)) {
    await dashboardStub(env.DASHBOARD, id)
      .wake()
      .catch((error: unknown) => logSyncFailure(id, error));
  }
}
