import { setTimeout as sleep } from "node:timers/promises";
import type { Filters } from "../src/shared/model/query.ts";
import type { Problem } from "../src/shared/problems.ts";
import type { Stack } from "../test/support/stack.ts";
import { json, resent } from "./reader.ts";
import { CONNECTION } from "./spec.ts";

/** Asking after a run takes time from it, so the pause grows with the wait, to 2% of it. */
const POLL = { leastMs: 25, share: 0.02 };
const PATIENCE_MS = 600_000;

interface Summary {
  url: string;
  snapshot: string;
  version: number;
  live_version: number | null;
  last_run: { id: string; status: string; rows: number; problems: Problem[] } | null;
}

export interface Published {
  obligations: { status: string }[];
}

export async function connect(stack: Stack, settings: object): Promise<void> {
  await json(await stack.api("POST", "/v1/connections", { name: CONNECTION, ...settings }));
}

/** A dashboard as its author reaches it over HTTP. */
export class Dashboard {
  constructor(
    private readonly stack: Stack,
    readonly slug = "bench",
  ) {}

  publish(spec: object): Promise<Published> {
    return this.call("PUT", "", spec);
  }

  dryRun(spec: object): Promise<Published> {
    return this.call("PUT", "?dry_run=true", spec);
  }

  /** Returns the rows that landed. */
  async refresh(): Promise<number> {
    return this.landed((await this.call<{ run: string }>("POST", "/refresh", {})).run);
  }

  /** Waits for that run, or else for the latest version's data. */
  async landed(runId?: string): Promise<number> {
    for (const started = performance.now(); performance.now() - started < PATIENCE_MS; ) {
      const { last_run: run, version, live_version } = await this.summary();
      if (run && (runId ?? run.id) === run.id && !["queued", "running"].includes(run.status)) {
        if (run.status !== "landed") throw new Error(`The refresh did not land: ${JSON.stringify(run.problems)}`);
        if (live_version === version) return run.rows;
      }
      await sleep(Math.max(POLL.leastMs, (performance.now() - started) * POLL.share));
    }
    throw new Error("The refresh did not end in time");
  }

  summary(): Promise<Summary> {
    return this.call("GET", "");
  }

  /** With `grant`, a viewer token's. */
  async link(grant?: Filters): Promise<string> {
    if (!grant) return (await this.summary()).url;
    return (await this.call<{ url: string }>("POST", "/viewer-tokens", { filters: grant, expires_in: 3600 })).url;
  }

  private async call<T>(method: string, path: string, body?: unknown): Promise<T> {
    const send = (): Promise<Response> => this.stack.api(method, `/v1/dashboards/${this.slug}${path}`, body);
    return json(await (method === "GET" ? resent(send) : send()));
  }
}
