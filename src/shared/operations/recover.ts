import type { Author, ControlPlane } from "../control/context.ts";
import { requireScope } from "../control/scopes.ts";
import { syncDashboard } from "../control/sync.ts";
import type { DashboardRow } from "../db/dashboards.ts";
import { advanceRevisions, reissueDashboard, unknownDashboards } from "../db/recovery.ts";
import { dashboardStub } from "../runs/dashboard-stub.ts";
import { DASHBOARDS_PREFIX } from "../storage/keys.ts";
import type { Recovery } from "./summaries.ts";

/** Few enough to answer within a minute, as each may wait for R2. */
const PAGE = 20;

/**
 * After the database was restored or the bucket was lost, makes the objects and the bucket agree with the database, for
 * every workspace. Takes the dashboards that follow the id `after`. Safe to repeat.
 */
export async function recover(author: Author, after: string): Promise<Recovery> {
  requireScope(author, "admin", "Recovering");
  const rows = await advanceRevisions(author.db, after, PAGE);
  const revived: string[] = [];
  for (const row of rows) if ((await recoverDashboard(author, row)) === "revived") revived.push(row.slug);
  const next = rows.length === PAGE ? rows[PAGE - 1].id : null;
  return { recovered: rows.length, revived, removed: next ? 0 : await removeStrays(author), next };
}

async function recoverDashboard(control: ControlPlane, { id }: DashboardRow): Promise<"revived" | undefined> {
  if (!(await syncDashboard(control, id))) return undefined;
  // Its snapshot may be lost, or have been read with credentials that the database has forgotten.
  if (await dashboardStub(control.env.DASHBOARD, id).refresh()) return undefined;
  await syncDashboard(control, await reissueDashboard(control.db, id));
  return "revived";
}

/** A dashboard that the database has forgotten would go on serving and refreshing, with nobody able to stop it. */
async function removeStrays({ db, env }: ControlPlane): Promise<number> {
  let removed = 0;
  let cursor: string | undefined;
  do {
    // A row is committed before its first file is written, so one that is being published is never taken for a stray.
    const listed = await env.SNAPSHOTS.list({ prefix: DASHBOARDS_PREFIX, delimiter: "/", cursor });
    const ids = listed.delimitedPrefixes.map((prefix) => prefix.slice(DASHBOARDS_PREFIX.length, -1));
    for (const id of await unknownDashboards(db, ids)) {
      const object = dashboardStub(env.DASHBOARD, id);
      // One that was deleted lately still has its files, but no runs.
      if ((await object.status()).last_run) removed++;
      await object.remove();
    }
    cursor = listed.truncated ? listed.cursor : undefined;
  } while (cursor);
  return removed;
}
