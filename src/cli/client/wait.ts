import { setTimeout as sleep } from "node:timers/promises";
import { pauses } from "../../shared/operations/waiting.ts";
import type { Run } from "../../shared/runs/dashboard-api.ts";
import { ApiRefusal, NoAnswer } from "./api.ts";
import { describeRun } from "./describe.ts";
import type { Terminal } from "./terminal.ts";

/** An accepted run survives a restart of the server, so the wait for it does too. */
const MAX_OUTAGE_MS = 60_000;

function isPassing(error: unknown): boolean {
  return error instanceof NoAnswer || (error instanceof ApiRefusal && [429, 503].includes(error.answer.status));
}

/** Asks until `pending` finds no run to wait for, showing that run's progress, and returns the last answer. */
export async function waitForRun<Answer>(
  terminal: Terminal,
  ask: () => Promise<Answer>,
  pending: (answer: Answer) => Run | undefined,
): Promise<Answer> {
  let answeredAt = Date.now();
  for (const pause = pauses(); ; await sleep(pause.next().value)) {
    try {
      const answer = await ask();
      answeredAt = Date.now();
      const run = pending(answer);
      if (!run) return answer;
      terminal.progress(`Refresh ${describeRun(run)}`);
    } catch (error) {
      if (!isPassing(error) || Date.now() - answeredAt > MAX_OUTAGE_MS) throw error;
      terminal.progress("The server is not answering. Still trying");
    }
  }
}
