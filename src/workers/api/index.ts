import { WorkerEntrypoint } from "cloudflare:workers";
import type { ControlEnv } from "../../shared/control/context.ts";
import type { AskAsReader } from "../../shared/operations/query.ts";
import { dashboardStub } from "../../shared/runs/dashboard-stub.ts";
import { app } from "./app.ts";
import { runCron } from "./cron.ts";

export { ConnectionGate } from "../../durable/connection-gate.ts";
export { Dashboard } from "../../durable/dashboard.ts";

export default class Api extends WorkerEntrypoint<ControlEnv> {
  async fetch(request: Request): Promise<Response> {
    return app.fetch(request, this.env, this.ctx);
  }

  /** As `fetch`, with the read Worker's engine lent for the length of the call. */
  async mcp(request: Request, askAsReader: AskAsReader): Promise<Response> {
    return app.fetch(request, { ...this.env, askAsReader }, this.ctx);
  }

  /** For the read Worker, which is given no other way to the objects. */
  leasePointer(dashboard: string): Promise<void> {
    return dashboardStub(this.env.DASHBOARD, dashboard).leasePointer();
  }

  scheduled({ scheduledTime }: ScheduledController): Promise<void> {
    return runCron(this.env, scheduledTime);
  }
}
