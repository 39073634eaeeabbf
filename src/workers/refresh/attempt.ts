import type { Attempt } from "../../shared/runs/attempt-api.ts";
import { carryOut } from "../../shared/runs/carry-out.ts";
import { dashboardStub } from "../../shared/runs/dashboard-stub.ts";
import { checkFormat } from "../../shared/storage/format.ts";
import { buildSnapshot } from "./build-snapshot.ts";
import type { RefreshEnv } from "./env.ts";
import type { Slot } from "./slot.ts";

/** Does the work of one message, or hands it back if the isolate is busy with another. */
export async function runAttempt(env: RefreshEnv, slot: Slot, attempt: Attempt): Promise<void> {
  checkFormat(attempt, "A refresh message");
  const ran = await slot.use(async () => {
    const job = await dashboardStub(env.DASHBOARD, attempt.dashboard).begin(attempt);
    if (!job) return;
    await carryOut(env.DASHBOARD, attempt, (unwanted, onProgress) =>
      buildSnapshot(env, attempt.dashboard, job, unwanted, onProgress),
    );
  });
  // Not the queue's own retry, of which a message has only a few.
  if (!ran) await dashboardStub(env.DASHBOARD, attempt.dashboard).putBack(attempt);
}
