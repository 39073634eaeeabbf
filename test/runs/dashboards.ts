import { expect, vi } from "vitest";
import type { PageQuery } from "../../src/shared/model/query.ts";
import type { Run } from "../../src/shared/runs/dashboard-api.ts";
import type { Stack } from "../support/stack.ts";

export async function connect(stack: Stack, url: string, settings: object = {}) {
  const response = await stack.api("POST", "/v1/connections", { name: "shop", type: "postgres", url, ...settings });
  expect(response.status, await response.text()).toBe(201);
}

/** A spec over `sql`, which gives `region` and `amount`. */
export function salesSpec(sql: string, changes: object = {}, datasetChanges: object = {}) {
  const measures = { sales: { agg: "count" }, revenue: { agg: "sum", column: "amount" } };
  return {
    title: "Sales",
    source: { connection: "shop" },
    datasets: { main: { sql, dimensions: { region: {} }, measures, ...datasetChanges } },
    tiles: [{ type: "kpi", measure: "revenue" }],
    ...changes,
  };
}

/** One dashboard, as its author and its readers reach it. */
export class TestDashboard {
  private linkPath = "";

  constructor(
    public stack: Stack,
    private readonly slug: string,
  ) {}

  get url() {
    return this.stack.url + this.linkPath;
  }

  async call(method: string, path = "", body?: unknown) {
    const response = await this.stack.api(method, `/v1/dashboards/${this.slug}${path}`, body);
    const text = await response.text();
    expect(response.ok, text).toBe(true);
    return text && JSON.parse(text);
  }

  async publish(spec: object) {
    const report = await this.call("PUT", "", spec);
    this.linkPath = new URL(report.url).pathname;
    return report;
  }

  async refresh(body: object = {}): Promise<string> {
    return (await this.call("POST", "/refresh", body)).run;
  }

  async runs(): Promise<Run[]> {
    return (await this.call("GET", "/runs")).runs;
  }

  /** Waits for the newest run to end. */
  async ended() {
    const newest = async () => {
      const [run] = await this.runs();
      return run?.finished_at ? run : undefined;
    };
    return vi.waitUntil(newest, { interval: 20, timeout: 60_000 });
  }

  async land(spec?: object) {
    await (spec ? this.publish(spec) : this.refresh());
    const run = await this.ended();
    expect(run.status, JSON.stringify(run.problems)).toBe("landed");
    return run;
  }

  ask(query: PageQuery) {
    return fetch(`${this.url}/query`, { method: "POST", body: JSON.stringify(query) });
  }

  async totals(snapshot?: string) {
    const response = await this.ask({ snapshot, queries: [{ measures: ["sales", "revenue"] }] });
    return (await response.json()).results?.[0].rows[0];
  }

  async readerStatus() {
    return (await fetch(`${this.url}/status`)).json();
  }

  file(query = "") {
    return this.stack.api("GET", `/v1/dashboards/${this.slug}/file${query}`);
  }

  async page() {
    return (await fetch(this.url)).text();
  }
}
