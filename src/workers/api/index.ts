import { explainDatabaseError, openDatabase } from "../../shared/db/client.ts";
import type { ControlEnv } from "../../shared/publish/context.ts";
import { syncPending } from "../../shared/publish/sync.ts";
import { app } from "./app.ts";

export { Dashboard } from "../../durable/dashboard.ts";

export default {
  fetch: app.fetch,
  async scheduled(_controller: ScheduledController, env: ControlEnv): Promise<void> {
    await syncPending({ env, db: openDatabase(env.DATABASE_URL) }).catch((error: unknown) => {
      throw explainDatabaseError(error);
    });
  },
} satisfies ExportedHandler<ControlEnv>;
