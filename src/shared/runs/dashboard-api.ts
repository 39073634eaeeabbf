import type { Access } from "../access/access.ts";
import type { DashboardState } from "../access/pointer.ts";
import type { Extract } from "../model/extract.ts";
import type { View } from "../model/view.ts";
import type { Problem } from "../problems.ts";
import type { Attempt, Job } from "./attempt-api.ts";

/** What the author wants, as the control plane last committed it. */
export interface Wanted {
  /** Never reused. It names the object and the dashboard's files. */
  id: string;
  /** Grows with every change to anything here. A sync that is not newer changes nothing. */
  revision: number;
  version: number;
  slug: string;
  /** Names the pointer: letters, digits, `-` and `_`. */
  link: string;
  access: Access;
  /** The webhook that hears when a run is held, fails or recovers. */
  notify: string | null;
  view: View;
  extracts: Extract[];
  connectionId: string;
  /** Equal for versions that can be answered from the same snapshot. */
  fingerprint: string;
  cron: string | null;
  timezone: string;
}

/** The in-file data that a publish has read, and could land at once. */
export interface SeedOffer {
  /** The revision that it was read for. */
  revision: number;
  /** The snapshot that was live before the reading began. Any later one may hold newer data. */
  after: string | null;
  /** The dashboard has no other tables. */
  whole: boolean;
  /** It has a `max_change` check, which only a refresh holds against the live snapshot. */
  limitsChange: boolean;
}

/** An attempt that has begun, and that the publisher carries out. */
export interface SeedRun {
  attempt: Attempt;
  job: Job;
}

export type RunStatus = "queued" | "running" | "landed" | "held" | "failed" | "superseded";

/** How the webhook's call about a run has gone. */
export interface Delivery {
  status: "pending" | "delivered" | "failed";
  tries: number;
  /** Why the last try failed. */
  error: string | null;
}

export interface Run {
  id: string;
  status: RunStatus;
  started_at: string | null;
  finished_at: string | null;
  /** Read so far, over all datasets. */
  rows: number;
  /** Why it failed or was held. A landed run has its warnings here. */
  problems: Problem[];
  notification?: Delivery;
}

export interface DashboardStatus {
  /** Null until all the data of some version has landed. */
  live_version: number | null;
  state: DashboardState;
  snapshot: string | null;
  refreshed_at: string | null;
  next_refresh_at: string | null;
  last_run: Run | null;
}

/** What `api` asks of a dashboard's object. Whatever these report, readers can already see. */
export interface DashboardApi {
  /** Idempotent. Starts a run unless the live snapshot fits, and wakes whatever is overdue. */
  sync(wanted: Wanted): Promise<DashboardStatus>;
  /** A sync that lets the caller land its seed. Null: a refresh reads the data, if any is needed. */
  syncWithSeed(wanted: Wanted, offer: SeedOffer): Promise<SeedRun | null>;
  /** Does whatever is overdue. */
  wake(): Promise<void>;
  /** The run's id; null if the dashboard was never synced or is removed. */
  refresh(options?: { force?: boolean }): Promise<string | null>;
  status(): Promise<DashboardStatus>;
  /** Newest first. */
  runs(): Promise<Run[]>;
  /** Lets a reader reuse the pointers that it reads from now on, for `LEASE_MS`. */
  leasePointer(): Promise<void>;
  /** Idempotent and final: no later sync brings the dashboard back. */
  remove(): Promise<void>;
}
