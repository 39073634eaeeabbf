import { sqlPath } from "../model/spec-paths.ts";
import type { Problem } from "../problems.ts";
import { FORMAT } from "../storage/format.ts";
import { revisionPrefix, snapshotPrefix } from "../storage/keys.ts";
import type { Attempt, Captured, Job, Outcome } from "./attempt-api.ts";
import { discard } from "./garbage.ts";
import { discardAttempt, endRun, requestRun, snapshotOf } from "./run-lifecycle.ts";
import { type ActiveRun, type Live, type Moment, type State, type Target, timestamp } from "./state.ts";

const MAX_ATTEMPTS = 3;
const CHECK_MS = 4000;
/** Counted in checks and not in time, so that a host that stalls as a whole doesn't lose its attempts. */
const SILENT_CHECKS = 3;
/** Two hours. A heartbeat is on a timer, so it goes on while the work hangs, and only Cloudflare would end that. */
const MAX_CHECKS = 1800;
/** With doubling waits, about an hour. */
const MAX_SENDS = 18;
const MAX_RESEND_MS = 5 * 60_000;
/** Each wait is this much longer than the last, so that a long line of runs doesn't flood the queue. */
const PUT_BACK_MS = 1000;
const MAX_PUT_BACK_MS = 30_000;
/** After the first attempt's failure. The second's is four times as long. */
const RETRY_MS = 2000;

function current(state: State, attempt: Attempt): ActiveRun | undefined {
  return state.active?.id === attempt.run && state.active.attempt === attempt.number ? state.active : undefined;
}

/** The message for the run's current attempt. */
export function messageOf({ id, connectionId }: Target, run: ActiveRun): Attempt {
  return { format: FORMAT, dashboard: id, run: run.id, number: run.attempt, connection: connectionId };
}

/** A run reads whatever is wanted when it begins; a change of fingerprint after that supersedes it. */
export function beginAttempt(state: State, attempt: Attempt, now: number): Job | null {
  const run = current(state, attempt);
  const { target, live } = state;
  if (!run || run.begun || !target) return null;
  if (attempt.connection !== target.connectionId) {
    // The consumer's turn is on a connection that the dashboard has since left.
    putBackAttempt(state, attempt, now);
    return null;
  }
  run.begun = true;
  run.startedAt ??= timestamp(now);
  run.unanswered = run.checks = 0;
  run.checkAt = now + CHECK_MS;
  return {
    revision: target.revision,
    connectionId: target.connectionId,
    snapshot: snapshotOf(run),
    live: live?.id ?? null,
    previous: live?.fingerprint === target.fingerprint ? live.id : null,
  };
}

/** A consumer has answered, so the sends so far were not lost and don't count. */
export function putBackAttempt(state: State, attempt: Attempt, now: number): void {
  const run = current(state, attempt);
  if (!run || run.begun) return;
  run.unanswered = 0;
  run.checkAt = now + Math.min(PUT_BACK_MS * ++run.putBacks, MAX_PUT_BACK_MS);
}

export function deadLetterAttempt(state: State, attempt: Attempt, now: number): void {
  const run = current(state, attempt);
  if (!run || run.begun) return;
  const message = "The refresh Worker failed on every delivery of the run. Its log has the cause.";
  endRun(state, run, now, "failed", [interrupted(message)]);
}

export function noteHeartbeat(state: State, attempt: Attempt, rows: number): boolean {
  const run = current(state, attempt);
  if (!run?.begun) return false;
  run.rows = rows;
  run.unanswered = 0;
  return true;
}

export function finishAttempt(state: State, attempt: Attempt, outcome: Outcome, moment: Moment): void {
  const { now } = moment;
  const run = current(state, attempt);
  if (!run?.begun || !state.target) return;
  if (outcome.kind === "failed") {
    if (outcome.retry) retryOrFail(state, run, now, outcome.problems, RETRY_MS * 4 ** (run.attempt - 1));
    else endRun(state, run, now, "failed", outcome.problems);
    return;
  }
  run.rows = Object.values(outcome.rows).reduce((sum, rows) => sum + rows, 0);
  const problems = [...emptiedDatasets(state.live, outcome.rows).map(noRows), ...outcome.problems];
  if (problems.length > 0 && !run.force) {
    endRun(state, run, now, "held", problems);
    return;
  }
  land(state, state.target, snapshotOf(run), outcome, now);
  if (outcome.partial) requestRun(state, moment, false);
  endRun(state, run, now, "landed", [...outcome.problems, ...outcome.warnings]);
}

/** What restarted the object has most likely ended its attempt too, which now has one check to show otherwise. */
export function doubtAttempt({ active }: State): void {
  if (active?.begun) active.unanswered = Math.max(active.unanswered, patience(active) - 1);
}

/** Each attempt is given longer, in case the last was only slow. */
function patience(run: ActiveRun): number {
  return SILENT_CHECKS * run.attempt;
}

/** Restarts a silent attempt. Returns the message to send, if one is due. */
export function checkAttempt(state: State, now: number): Attempt | undefined {
  const run = state.active;
  if (!run || !state.target || now < run.checkAt) return undefined;
  if (run.begun && ++run.checks >= MAX_CHECKS) {
    endRun(state, run, now, "failed", [interrupted("The refresh had not finished after 2 hours, and was stopped.")]);
  } else if (run.begun) {
    run.checkAt = now + CHECK_MS;
    if (++run.unanswered <= patience(run)) return undefined;
    // The silence was wait enough.
    retryOrFail(state, run, now, [interrupted("The refresh stopped without a result, on its last attempt.")], 0);
  } else if (run.unanswered < MAX_SENDS) {
    run.checkAt = now + Math.min(CHECK_MS * 2 ** run.unanswered++, MAX_RESEND_MS);
    return messageOf(state.target, run);
  } else {
    endRun(state, run, now, "failed", [interrupted("No refresh Worker took the run from the queue.")]);
  }
  return checkAttempt(state, now);
}

function retryOrFail(state: State, run: ActiveRun, now: number, problems: Problem[], waitMs: number): void {
  if (run.attempt >= MAX_ATTEMPTS) {
    endRun(state, run, now, "failed", problems);
  } else {
    discardAttempt(state, run, now);
    state.active = { ...run, attempt: run.attempt + 1, rows: 0, begun: false, unanswered: 0, checkAt: now + waitMs };
  }
}

function land(state: State, target: Target, snapshot: string, { rows, partial, passed }: Captured, now: number): void {
  const { id, revision, version, fingerprint } = target;
  const old = state.live;
  if (old) {
    discard(state, now, snapshotPrefix(id, old.id), { id: old.id, refreshedAt: old.refreshedAt });
    if (old.revision !== revision) discard(state, now, revisionPrefix(id, old.revision));
    // The new view can't be answered from snapshots of other extracts.
    if (old.fingerprint !== fingerprint) for (const garbage of state.garbage) garbage.snapshot = undefined;
  }
  const refreshedAt = timestamp(now);
  state.live = { id: snapshot, refreshedAt, revision, version, fingerprint, rows, partial, checks: passed };
  state.dueAt = state.nextRefreshAt;
}

/** A dataset that is empty in the live snapshot was forced in, and may stay empty. */
function emptiedDatasets(live: Live | null, rows: Record<string, number>): string[] {
  return Object.keys(rows).filter((key) => rows[key] === 0 && live?.rows[key] !== 0);
}

function noRows(dataset: string): Problem {
  const message = `The statement of ${dataset} returned no rows, so nothing landed. Refresh with force to land it.`;
  return { code: "no_rows", path: sqlPath(dataset), message };
}

function interrupted(message: string): Problem {
  return { code: "interrupted", path: "", message };
}
