import { entranceOf } from "../access/access.ts";
import { explainDatabaseError } from "../db/client.ts";
import { SELF } from "../db/connections.ts";
import { type Committed, markSynced, purgeDashboard, readCommitted } from "../db/dashboards.ts";
import { logError } from "../log/log.ts";
import { Refusal } from "../problems.ts";
import type { DashboardStatus, SeedOffer, Wanted } from "../runs/dashboard-api.ts";
import { dashboardStub } from "../runs/dashboard-stub.ts";
import { sha256 } from "../secrets.ts";
import { sleep } from "../sleep.ts";
import type { ControlEnv, ControlPlane } from "./context.ts";
import type { IslandSeed } from "./land-seed.ts";
import { describeSeed, landSeed } from "./land-seed.ts";

/** A Worker may go on for 30 s after its answer. */
const RETRY_WAITS_MS = [2000, 5000, 12_000];
const PENDING =
  "The change is saved, but has not reached readers yet. Islet tries again in a moment, and then every 15 minutes.";

/** What a publish has read, with the revision that it made and the snapshot that was live before it read. */
export interface Seeding extends Pick<SeedOffer, "revision" | "after"> {
  seed: IslandSeed;
}

/** Tells a dashboard's object what Postgres holds now. Safe to repeat. Undefined if the dashboard is deleted. */
export async function syncDashboard(
  { db, env }: ControlPlane,
  id: string,
  seeding?: Seeding,
): Promise<DashboardStatus | undefined> {
  const committed = await readCommitted(db, id);
  if (!committed) return undefined;
  const object = dashboardStub(env.DASHBOARD, id);
  if (committed.dashboard.deleted) {
    await object.remove();
    await purgeDashboard(db, id);
    return undefined;
  }
  const wanted = await wantedOf(env, committed);
  const status = await (seeding ? syncWithSeed(env, wanted, seeding) : object.sync(wanted));
  await markSynced(db, id, committed.dashboard.revision);
  return status;
}

async function syncWithSeed(env: ControlEnv, wanted: Wanted, { seed, ...place }: Seeding): Promise<DashboardStatus> {
  const offer = { ...place, ...describeSeed(wanted.extracts) };
  const run = await dashboardStub(env.DASHBOARD, wanted.id).syncWithSeed(wanted, offer);
  if (run) await landSeed(env, run, wanted.view, seed);
  return dashboardStub(env.DASHBOARD, wanted.id).status();
}

/** The sync that follows a write. If it fails, the author must learn that the write itself stands. */
export async function syncAfterCommit(
  control: ControlPlane,
  id: string,
  seeding?: Seeding,
): Promise<DashboardStatus | undefined> {
  try {
    return await syncDashboard(control, id, seeding);
  } catch (error) {
    logSyncFailure(id, error);
    throw new SyncPending(control, id);
  }
}

export class SyncPending extends Refusal {
  constructor(
    private readonly control: ControlPlane,
    private readonly id: string,
  ) {
    super(503, "sync_pending", PENDING, [{ code: "sync_pending", path: "", message: PENDING }]);
  }

  /** For after the answer, so that a short fault doesn't cost a wait for the cron trigger. */
  async retry(): Promise<void> {
    for (const waitMs of RETRY_WAITS_MS) {
      await sleep(waitMs);
      try {
        return void (await syncDashboard(this.control, this.id));
      } catch (error) {
        logSyncFailure(this.id, error);
      }
    }
  }
}

async function wantedOf(env: ControlEnv, { dashboard, connectionRevision, ...newest }: Committed): Promise<Wanted> {
  const { id, revision, version, slug } = dashboard;
  const { view, extracts } = newest;
  const entrance = await entranceOf(env.CREDENTIALS_KEY, dashboard.link, version, newest);
  const connectionId = dashboard.connectionId ?? SELF;
  // New credentials may lead to another database, or to other rows of the same one, so no old snapshot fits them.
  const fingerprint = await sha256(JSON.stringify([connectionId, connectionRevision, extracts]));
  return { id, revision, version, slug, ...entrance, ...newest, connectionId, fingerprint, timezone: view.timezone };
}

export function logSyncFailure(id: string, error: unknown): void {
  logError("sync_failed", explainDatabaseError(error), { dashboard: id });
}
