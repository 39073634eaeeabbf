import { LEASE_MS, POINTER_REUSE_MS } from "../access/pointer.ts";
import { checkFormat } from "../storage/format.ts";
import { revisionPrefix } from "../storage/keys.ts";
import { withRetries } from "../storage/retry.ts";
import type { Attempt, AttemptApi, Job, Outcome } from "./attempt-api.ts";
import {
  beginAttempt,
  checkAttempt,
  deadLetterAttempt,
  doubtAttempt,
  finishAttempt,
  noteHeartbeat,
  putBackAttempt,
} from "./attempts.ts";
import type { DashboardApi, DashboardStatus, Run, SeedOffer, SeedRun, Wanted } from "./dashboard-api.ts";
import type { Effects } from "./effects.ts";
import { runEvents } from "./events.ts";
import { discard, duePrefixes, forget, postpone } from "./garbage.ts";
import { noticeBody } from "./notice-body.ts";
import { beginDelivery, finishDelivery, nextNotice } from "./notices.ts";
import { pointerOf, runsOf, statusOf } from "./projections.ts";
import { followUp, requestRun } from "./run-lifecycle.ts";
import { takeSeed } from "./seeds.ts";
import { initialState, type Moment, type State } from "./state.ts";
import { isNewer, removeTarget, retarget, runIfNeeded, runSchedule, takeAccess } from "./targets.ts";

const POINTER_RETRY_MS = 3000;
/** Short, since the pointer that waits may be one that shuts readers out. */
const MAX_POINTER_RETRY_MS = 60_000;

/**
 * A dashboard's runs, schedule and live snapshot. Every call first changes and saves the state in one step, then
 * brings the queue and the bucket into line with it. Whatever that leaves undone, the alarm does.
 */
export class Coordinator implements DashboardApi, AttemptApi {
  private state: State;
  private readonly syncs = serial();
  private readonly pointerWrites = serial();

  constructor(private readonly effects: Effects) {
    this.state = checkFormat(effects.load() ?? initialState(), "A dashboard's state");
    doubtAttempt(this.state);
  }

  async sync(wanted: Wanted): Promise<DashboardStatus> {
    await this.take(wanted);
    await this.reconcile();
    return statusOf(this.state);
  }

  async syncWithSeed(wanted: Wanted, offer: SeedOffer): Promise<SeedRun | null> {
    const seedRun = await this.take(wanted, offer);
    // Otherwise the land writes the pointer, which R2 would not take twice in a second.
    if (!seedRun) await this.reconcile();
    return seedRun;
  }

  wake(): Promise<void> {
    return this.reconcile();
  }

  async refresh({ force = false }: { force?: boolean } = {}): Promise<string | null> {
    if (!this.state.target) return null;
    const run = this.change((state, moment) => requestRun(state, moment, force));
    await this.reconcile();
    return run;
  }

  async status(): Promise<DashboardStatus> {
    return statusOf(this.state);
  }

  async runs(): Promise<Run[]> {
    return runsOf(this.state);
  }

  /** Kept apart from the state, each change of which would put off the retry of a refused pointer. */
  async leasePointer(): Promise<void> {
    this.effects.saveLease(this.effects.now() + LEASE_MS);
  }

  async remove(): Promise<void> {
    await this.syncs(async () => this.change((state, { now }) => removeTarget(state, now)));
    await this.reconcile();
  }

  async begin(attempt: Attempt): Promise<Job | null> {
    return this.change((state, { now }) => beginAttempt(state, attempt, now));
  }

  async putBack(attempt: Attempt): Promise<void> {
    this.change((state, { now }) => putBackAttempt(state, attempt, now));
  }

  async deadLetter(attempt: Attempt): Promise<void> {
    this.change((state, { now }) => deadLetterAttempt(state, attempt, now));
    await this.reconcile();
  }

  /** Not saved by itself: the next check saves it, and the next heartbeat makes up for a lost one. */
  async heartbeat(attempt: Attempt, rows: number): Promise<boolean> {
    return noteHeartbeat(this.state, attempt, rows);
  }

  async finish(attempt: Attempt, outcome: Outcome): Promise<void> {
    this.change((state, moment) => finishAttempt(state, attempt, outcome, moment));
    await this.reconcile();
  }

  async alarm(): Promise<void> {
    await this.reconcile();
    await this.notify();
    await this.sweep();
  }

  private take({ view, extracts, ...target }: Wanted, offer?: SeedOffer): Promise<SeedRun | null> {
    return this.syncs(async () => {
      const isNew = isNewer(this.state, target.revision);
      if (isNew) {
        // Garbage until it is taken on, or a crash in between would leave files that nothing knows of.
        this.change((state, { now }) => discard(state, now, revisionPrefix(target.id, target.revision)));
        try {
          await this.persistently(() => this.effects.writeRevision(target.id, target.revision, view, extracts));
        } catch (error) {
          // The sync is repeated only every quarter of an hour, which is too long to leave a link open.
          this.change((state, { now }) => takeAccess(state, target, now));
          throw error;
        }
      }
      return this.change((state, moment) => {
        if (isNew) retarget(state, target, moment);
        const seedRun = offer ? takeSeed(state, offer, moment) : null;
        if (isNew) runIfNeeded(state, moment);
        return seedRun;
      });
    });
  }

  /** Works on a copy, so that a change that throws leaves no trace. */
  private change<T>(apply: (state: State, moment: Moment) => T): T {
    const now = this.effects.now();
    const state = structuredClone(this.state);
    const result = apply(state, { now, newId: () => this.effects.newId() });
    state.pointerBehind ||= projection(state) !== projection(this.state);
    this.effects.save(state, nextAlarm(state, now));
    for (const [event, fields] of runEvents(this.state, state)) this.effects.log(event, fields);
    this.state = state;
    return result;
  }

  private async reconcile(): Promise<void> {
    const message = this.change((state, moment) => {
      runSchedule(state, moment);
      followUp(state, moment);
      return checkAttempt(state, moment.now);
    });
    await Promise.all([
      message && this.effects.send(message).catch((error) => this.logError("send_failed", error)),
      this.pointerWrites(() => this.writePointers().catch((error) => this.notePointerRefused(error))),
    ]);
  }

  private notePointerRefused(error: unknown): void {
    this.logError("pointer_write_failed", error);
    this.change((state, { now }) => {
      state.refusedSince ??= now;
    });
  }

  private async writePointers(): Promise<void> {
    const written = this.state;
    if (!isBehind(written)) return;
    const pointer = pointerOf(written);
    const { target, closedLinks, unshownRuns } = written;
    for (const link of closedLinks) await this.persistently(() => this.effects.writePointer(link, null));
    if (target && written.pointerBehind) await this.persistently(() => this.effects.writePointer(target.link, pointer));
    // After the writes: whoever gets a lease from here on reads the new pointer.
    if (this.effects.now() < this.effects.loadLease()) await this.effects.sleep(POINTER_REUSE_MS);
    this.change((state) => {
      if (!state.removed) state.shown = pointer;
      state.refusedSince = null;
      state.closedLinks = state.closedLinks.filter((link) => !closedLinks.includes(link));
      state.unshownRuns = state.unshownRuns.filter((run) => !unshownRuns.includes(run));
      state.pointerBehind = projection(state) !== projection(written);
    });
  }

  private async notify(): Promise<void> {
    const { target } = this.state;
    const notice = nextNotice(this.state);
    if (!target?.notify || !notice || this.effects.now() < notice.tryAt) return;
    this.change((state, { now }) => beginDelivery(state, now));
    const error = await this.effects.notify(target.notify, noticeBody(target.slug, notice));
    this.effects.log(error ? "notify_failed" : "notified", { dashboard: target.id, run: notice.run, reason: error });
    // An address that was replaced meanwhile says nothing of the new one.
    if (this.state.target?.notify !== target.notify) return;
    this.change((state, { now }) => finishDelivery(state, notice.run, error, now));
  }

  private async sweep(): Promise<void> {
    // A pointer that is behind may still name these files.
    if (isBehind(this.state)) return;
    // In turn with syncs, one of which may be taking on a revision that an earlier try left as garbage.
    for (const prefix of duePrefixes(this.state, this.effects.now())) await this.syncs(() => this.sweepPrefix(prefix));
  }

  private async sweepPrefix(prefix: string): Promise<void> {
    if (!duePrefixes(this.state, this.effects.now()).includes(prefix)) return;
    try {
      await this.effects.deletePrefix(prefix);
      this.change((state) => forget(state, prefix));
    } catch (error) {
      this.logError("sweep_failed", error);
      this.change((state, { now }) => postpone(state, prefix, now));
    }
  }

  private logError(event: string, error: unknown): void {
    this.effects.logError(event, error, { dashboard: this.state.target?.id ?? null });
  }

  private persistently(write: () => Promise<void>): Promise<void> {
    return withRetries(write, (ms) => this.effects.sleep(ms));
  }
}

function projection(state: State): string {
  return JSON.stringify([state.target?.link, pointerOf(state)]);
}

function isBehind(state: State): boolean {
  return state.pointerBehind || state.closedLinks.length > 0 || state.unshownRuns.length > 0;
}

/** A quarter of the outage so far, so that a short one ends soon and a long one costs little. */
function pointerRetryAt({ refusedSince }: State, now: number): number {
  const waitMs = Math.round((now - (refusedSince ?? now)) / 4);
  return now + Math.min(Math.max(waitMs, POINTER_RETRY_MS), MAX_POINTER_RETRY_MS);
}

function nextAlarm(state: State, now: number): number | null {
  const storage = isBehind(state) ? [pointerRetryAt(state, now)] : state.garbage.map(({ sweepAt }) => sweepAt);
  const runs = [state.active?.checkAt, state.nextRefreshAt, state.followUpAt];
  const times = [...runs, nextNotice(state)?.tryAt, ...storage].filter((time) => typeof time === "number");
  return times.length > 0 ? Math.max(now, Math.min(...times)) : null;
}

/** Runs tasks one after another. */
function serial(): <T>(task: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => {});
    return result;
  };
}
