import { Refusal } from "../../shared/problems.ts";
import type { Attempt, AttemptApi, Outcome } from "../../shared/runs/attempt-api.ts";
import { dashboardStub } from "../../shared/runs/dashboard-stub.ts";
import { checkFormat } from "../../shared/storage/format.ts";
import { withRetries } from "../../shared/storage/retry.ts";
import { buildSnapshot } from "./build-snapshot.ts";
import type { RefreshEnv } from "./env.ts";

const HEARTBEAT_MS = 1000;

/** Does the work of one message, and tells the dashboard's object how it went. The object decides what lands. */
export async function runAttempt(env: RefreshEnv, attempt: Attempt): Promise<void> {
  checkFormat(attempt, "A refresh message");
  // A stub stays broken once its object has restarted, so each call takes a new one.
  const dashboard = (): AttemptApi => dashboardStub(env.DASHBOARD, attempt.dashboard);
  const job = await dashboard().begin(attempt);
  if (!job) return;

  const unwanted = new AbortController();
  let rows = 0;
  // On a timer and not on progress, since a source may sort for minutes before its first row.
  const heartbeat = setInterval(() => {
    dashboard()
      .heartbeat(attempt, rows)
      .then((wanted) => wanted || unwanted.abort(), console.error);
  }, HEARTBEAT_MS);

  try {
    const outcome = await buildSnapshot(env, attempt.dashboard, job, unwanted.signal, (read) => {
      rows = read;
    }).catch((error) => (unwanted.signal.aborted ? undefined : failure(error, attempt)));
    if (!outcome) return;
    await withRetries(() => dashboard().finish(attempt, outcome));
  } finally {
    clearInterval(heartbeat);
  }
}

function failure(error: unknown, attempt: Attempt): Outcome {
  if (error instanceof Refusal) {
    const problems =
      error.problems.length > 0 ? error.problems : [{ code: error.code, path: "", message: error.message }];
    // A lost link deserves a second try. A wrong statement would only fail again.
    return { kind: "failed", problems, retry: error.code === "connection" && attempt.number === 1 };
  }
  console.error(`Run ${attempt.run} failed`, error);
  const message = "The refresh failed inside Islet. The refresh Worker's log has the cause.";
  return { kind: "failed", problems: [{ code: "internal", path: "", message }], retry: true };
}
