import { setTimeout as sleep } from "node:timers/promises";
import type { Filters, PageAnswer, Query, Result } from "../src/shared/engine/query.ts";
import type { Problem } from "../src/shared/problems.ts";
import type { Stack } from "../test/support/stack.ts";
import { type Case, specOf } from "./cases.ts";

const PATH = "/v1/dashboards/bench";
const CONNECTION = "warehouse";
/** Asking after a run takes time from it, so the pause grows with the wait, to 2% of it. */
const POLL = { leastMs: 25, share: 0.02 };

interface Summary {
  url: string;
  last_run: { id: string; status: string; problems: Problem[] } | null;
}

export interface Reply {
  results: Result[];
  /** Where the answer came from: `engine` unless it was cached. */
  source: string;
  leasedPeakBytes: number;
  /** How often a full scan queue made the reader ask again. */
  retries: number;
}

/** The benchmark's dashboard, as its author and its readers reach it over HTTP. */
export class Dashboard {
  constructor(private readonly stack: Stack) {}

  async publish(subject: Case, databaseUrl: string): Promise<void> {
    const delivery = subject.mode ? "in-file" : "served";
    await this.call("POST", "/v1/connections", { name: CONNECTION, type: "postgres", url: databaseUrl, delivery });
    await this.call("PUT", PATH, specOf(subject, CONNECTION));
  }

  async refresh(): Promise<void> {
    const { run } = await this.call<{ run: string }>("POST", `${PATH}/refresh`, {});
    await this.landed(run);
  }

  async landed(runId?: string): Promise<void> {
    for (const started = performance.now(); ; ) {
      const { last_run: run } = await this.call<Summary>("GET", PATH);
      if (run && (runId ?? run.id) === run.id && !["queued", "running"].includes(run.status)) {
        if (run.status === "landed") return;
        throw new Error(`The refresh did not land: ${JSON.stringify(run.problems)}`);
      }
      await sleep(Math.max(POLL.leastMs, (performance.now() - started) * POLL.share));
    }
  }

  async link(): Promise<string> {
    return (await this.call<Summary>("GET", PATH)).url;
  }

  private async call<T>(method: string, path: string, body?: unknown): Promise<T> {
    return (await succeeded(await this.stack.api(method, path, body))).json() as Promise<T>;
  }
}

export async function ask(link: string, queries: Query[], filters: Filters): Promise<Reply> {
  for (let retries = 0; ; retries++) {
    const response = await fetch(`${link}/query`, { method: "POST", body: JSON.stringify({ filters, queries }) });
    if (response.status === 429) {
      await response.arrayBuffer();
      await sleep(1000 * Number(response.headers.get("Retry-After")));
      continue;
    }
    const { results } = (await (await succeeded(response)).json()) as PageAnswer;
    const timing = response.headers.get("Server-Timing") ?? "";
    const metric = (name: string): string => timing.match(`${name};desc=(\\w+)`)?.[1] ?? "";
    return { results, source: metric("answer"), leasedPeakBytes: Number(metric("peak_bytes")), retries };
  }
}

export async function download(url: string | URL): Promise<string> {
  return (await succeeded(await fetch(url))).text();
}

async function succeeded(response: Response): Promise<Response> {
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}: ${await response.text()}`);
  return response;
}
