import type { Miniflare, WorkerOptions } from "miniflare";
import { newToken } from "../../shared/secrets.ts";
import type { LocalWorker } from "./worker-options.ts";

const CALLER = `export default {
  async fetch(request, { secret, target }) {
    if (request.headers.get("Authorization") !== secret) return new Response(null, { status: 401 });
    const { cron, time } = await request.json();
    return Response.json(await target.scheduled({ cron, scheduledTime: new Date(time) }));
  },
};`;

export interface CronTrigger {
  /** The Worker that calls the target, to be run beside it. */
  caller: WorkerOptions;
  fire(miniflare: Miniflare, cron: string): Promise<void>;
}

/** Miniflare's own way to a `scheduled` handler starts a thread, and holds up the server while that loads. */
export function cronTrigger(target: LocalWorker): CronTrigger {
  const name = `${target.name}-cron`;
  const secret = newToken();
  let lastFired = Date.now();
  return {
    caller: {
      name,
      modules: [{ type: "ESModule", path: "cron.js", contents: CALLER }],
      compatibilityDate: target.options.compatibilityDate,
      compatibilityFlags: ["service_binding_extra_handlers"],
      bindings: { secret },
      serviceBindings: { target: target.name },
    },
    async fire(miniflare, cron) {
      // Timers stand still while a computer sleeps, alarms among them. So each trigger answers for the time since the last.
      const body = JSON.stringify({ cron, time: lastFired });
      lastFired = Date.now();
      const headers = { "MF-Route-Override": name, Authorization: secret };
      const response = await miniflare.dispatchFetch("http://localhost/", { method: "POST", headers, body });
      const answer = await response.text();
      if (!response.ok) throw new Error(`${name} answered ${response.status}: ${answer}`);
    },
  };
}
