import { syncPending, wakeDue } from "../../shared/control/catch-up.ts";
import type { ControlEnv } from "../../shared/control/context.ts";
import { sweepPreviews } from "../../shared/control/preview-removal.ts";
import { explainDatabaseError, openDatabase } from "../../shared/db/client.ts";
import { logError } from "../../shared/log/log.ts";
import { sweepSpools } from "../../shared/uploads/sweep.ts";

/** The steps run side by side, so that one which fails, or takes all the invocation's time, holds up no other. */
export async function runCron(env: ControlEnv, scheduledTime: number): Promise<void> {
  const control = { env, db: openDatabase(env.DATABASE_URL) };
  const steps = {
    sync: syncPending(control),
    wake: wakeDue(control, Date.now(), scheduledTime),
    previews: sweepPreviews(control, scheduledTime),
    spools: sweepSpools(control, Date.now()),
  };
  const failed: string[] = [];
  await Promise.all(
    Object.entries(steps).map(([step, work]) =>
      work.catch((error: unknown) => {
        failed.push(step);
        logError("cron_step_failed", explainDatabaseError(error), { step });
      }),
    ),
  );
  // So that Cloudflare shows the invocation as failed.
  if (failed.length > 0) throw new Error(`The cron trigger failed at: ${failed.join(", ")}`);
}
