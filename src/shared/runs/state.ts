import type { LandedSnapshot, Pointer } from "../access/pointer.ts";
import type { PassedCheck } from "../model/view.ts";
import { FORMAT } from "../storage/format.ts";
import type { Run, Wanted } from "./dashboard-api.ts";

// Times that are numbers are epoch milliseconds.

/** The view and the extracts are in the bucket, since they can be larger than a row of the object's storage. */
export type Target = Omit<Wanted, "view" | "extracts">;

export interface Live extends LandedSnapshot {
  revision: number;
  version: number;
  fingerprint: string;
  /** By dataset. */
  rows: Record<string, number>;
  /** It holds the in-file tables alone, and the dashboard has others. */
  partial: boolean;
  checks: PassedCheck[];
}

export interface OpenRun {
  id: string;
  force: boolean;
}

export interface ActiveRun extends OpenRun {
  attempt: number;
  startedAt: string | null;
  rows: number;
  /** Whether a consumer has taken this attempt. */
  begun: boolean;
  /** Before it has begun: messages sent. After: checks since the last heartbeat. */
  unanswered: number;
  /** How often this attempt has been checked since it began. */
  checks: number;
  /** How often a consumer has had no room for it. */
  putBacks: number;
  checkAt: number;
}

/** What the webhook has yet to hear of a run. */
export interface Notice {
  event: "held" | "failed" | "recovered";
  run: string;
  at: number;
  /** Each a problem's code and path. */
  causes: string[];
  tries: number;
  error: string | null;
  tryAt: number;
}

/** Files that nothing names any more. */
export interface Garbage {
  prefix: string;
  sweepAt: number;
  /** Present while queries may still pin it. */
  snapshot?: LandedSnapshot;
}

/** All that the object stores, as one value, so that every change to it is atomic. */
export interface State {
  format: number;
  removed: boolean;
  target: Target | null;
  /** The revision that the target's link and access are from. It leads the target's own while R2 refuses its view. */
  accessRevision: number;
  live: Live | null;
  /** The last run to end with a result was held or failed. */
  failing: boolean;

  active: ActiveRun | null;
  /** The one more run that requests fold into while `active` is reading. */
  waiting: OpenRun | null;
  /** Newest first. */
  ended: Run[];

  nextRefreshAt: number | null;
  /** The first scheduled time that the live snapshot doesn't cover. */
  dueAt: number | null;
  /** When a run follows up one that failed for a cause that may pass. */
  followUpAt: number | null;
  /** Those since the last request or scheduled time. */
  followUps: number;

  /** Oldest first. */
  notices: Notice[];
  /** The causes of the standing failure that have had a notice. */
  told: string[];

  /** The pointer that every reader has by now. */
  shown: Pointer | null;
  /** Ended runs whose effect readers may not see yet. */
  unshownRuns: string[];
  /** Links that still need their tombstone. */
  closedLinks: string[];
  /** The bucket may not hold the pointer that this state calls for. */
  pointerBehind: boolean;
  /** Since when the bucket has refused the pointer. */
  refusedSince: number | null;

  /** Oldest first. */
  garbage: Garbage[];
}

export function initialState(): State {
  return {
    format: FORMAT,
    removed: false,
    target: null,
    accessRevision: 0,
    live: null,
    failing: false,
    active: null,
    waiting: null,
    ended: [],
    nextRefreshAt: null,
    dueAt: null,
    followUpAt: null,
    followUps: 0,
    notices: [],
    told: [],
    shown: null,
    unshownRuns: [],
    closedLinks: [],
    pointerBehind: false,
    refusedSince: null,
    garbage: [],
  };
}

/** The clock and the randomness of one change of state. */
export interface Moment {
  now: number;
  newId(): string;
}

export function timestamp(time: number): string {
  return new Date(time).toISOString();
}
