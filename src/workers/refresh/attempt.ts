import type { Attempt } from "../../shared/runs/attempt-api.ts";
import { REAL_CLOCK } from "../../shared/runs/clock.ts";
import { type Consumer, consume } from "../../shared/runs/consume.ts";
import { dashboardStub } from "../../shared/runs/dashboard-stub.ts";
import { positiveSetting } from "../../shared/settings.ts";
import type { Slots } from "../../shared/slots.ts";
import { checkFormat } from "../../shared/storage/format.ts";
import { buildSnapshot } from "./build-snapshot.ts";
import type { RefreshEnv } from "./env.ts";

const RUNS_PER_CONNECTION = 3;
/** Most refreshes are over within this, which is sooner than a message comes round again. */
const SLOT_WAIT_MS = 2000;

/** Does the work of one message, or hands it back if the isolate is busy with another. */
export async function runAttempt(env: RefreshEnv, slots: Slots, attempt: Attempt): Promise<void> {
  checkFormat(attempt, "A refresh message");
  const consumer: Consumer = {
    dashboards: env.DASHBOARD,
    gates: env.CONNECTION_GATE,
    runsPerConnection: positiveSetting(env, "RUNS_PER_CONNECTION") ?? RUNS_PER_CONNECTION,
    clock: REAL_CLOCK,
    newId: () => crypto.randomUUID(),
    build: (job, stop, onProgress) => buildSnapshot(env, attempt.dashboard, job, stop, onProgress),
  };
  const ran = await slots.use(SLOT_WAIT_MS, () => consume(consumer, attempt).then(() => true));
  // Not the queue's own retry, of which a message has only a few.
  if (!ran) await dashboardStub(env.DASHBOARD, attempt.dashboard).putBack(attempt);
}
