import type { PassedCheck } from "../model/view.ts";
import type { Access } from "./access.ts";

/** How long a reader with a lease may reuse a pointer, and so how long the object then waits before it reports a change. */
export const POINTER_REUSE_MS = 200;

/** How long the object remembers that a reader has asked to reuse its pointers. */
export const LEASE_MS = 10_000;

/** A query that pins the live snapshot needs no lease, since only a change of link, access or view can affect it. */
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
