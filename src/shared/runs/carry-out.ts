import { Refusal } from "../problems.ts";
import { withRetries } from "../storage/retry.ts";
import type { Attempt, AttemptApi, Outcome } from "./attempt-api.ts";
import { dashboardStub } from "./dashboard-stub.ts";

const HEARTBEAT_MS = 1000;

/** Does a begun attempt's work under a heartbeat, and tells the object how it went. The object decides what lands. */
export async function carryOut(
  namespace: DurableObjectNamespace,
  attempt: Attempt,
  work: (unwanted: AbortSignal, onProgress: (rows: number) => void) => Promise<Outcome>,
): Promise<void> {
  // A stub stays broken once its object has restarted, so each call takes a new one.
  const dashboard = (): AttemptApi => dashboardStub(namespace, attempt.dashboard);
  const unwanted = new AbortController();
  let rows = 0;
  // On a timer and not on progress, since a source may sort for minutes before its first row.
  const heartbeat = setInterval(() => {
    dashboard()
      .heartbeat(attempt, rows)
      .then((wanted) => wanted || unwanted.abort(), console.error);
  }, HEARTBEAT_MS);

  try {
    const outcome = await work(unwanted.signal, (read) => {
      rows = read;
    }).catch((error) => (unwanted.signal.aborted ? undefined : failure(error, attempt)));
    if (outcome) await withRetries(() => dashboard().finish(attempt, outcome));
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
  const message = "The refresh failed inside Islet. The Worker's log has the cause.";
  return { kind: "failed", problems: [{ code: "internal", path: "", message }], retry: true };
}
