import type { PassedCheck } from "../model/view.ts";
import type { Access } from "./access.ts";

/** How long a reader may reuse a pointer. The object waits this long after a write before it reports the change. */
export const POINTER_REUSE_MS = 200;

/** The same for a query that pins the live snapshot, which only a change of link, access or view can affect. */
export const PINNED_REUSE_MS = 4000;

export type DashboardState = "updating" | "ready" | "failed";

export interface LandedSnapshot {
  id: string;
  refreshedAt: string;
}

/** What a link shows: the object's state, as far as readers need it. */
export interface Pointer {
  dashboard: string;
  /** The newest version's, so that tightened access applies before its data lands. */
  access: Access;
  /** Names the view: the live one, or before the first land the wanted one. */
  revision: number;
  version: number;
  state: DashboardState;
  live: LandedSnapshot | null;
  /** The live snapshot holds the in-file tables alone, and the dashboard has others. */
  partial: boolean;
  /** Those that the live snapshot passed. */
  checks: PassedCheck[];
  /** Replaced snapshots that fit the view and are not swept yet. A query may still pin one. */
  earlier: LandedSnapshot[];
  /** The last run was held or failed. */
  stale: boolean;
  /** In epoch milliseconds. Readers tell for themselves that a refresh is overdue, as the object may be what is down. */
  overdueAt: number | null;
}
