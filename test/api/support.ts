import { expect } from "vitest";
import { createDatabase } from "../support/postgres.ts";
import type { Stack } from "../support/stack.ts";

export const SALES = "select day, region, amount from sales";

export function spec({ title = "Sales", connection = "shop", sql = SALES, region = "{}" } = {}) {
  return `title: ${title}
source:
  connection: ${connection}
datasets:
  main:
    sql: ${JSON.stringify(sql)}
    dimensions:
      day: { type: date }
      region: ${region}
    measures:
      revenue: { agg: sum, column: amount }
tiles:
  - { type: kpi, measure: revenue }
`;
}

/** A database with three sales, which add up to 60 times `scale`. */
export async function createShop(scale = 1) {
  const database = await createDatabase();
  await database.sql.unsafe(`
    create table sales as select day::date, region, amount * ${scale} as amount
    from (values ('2026-01-01', 'eu', 10), ('2026-01-02', 'us', 20), ('2026-01-02', 'eu', 30)) v(day, region, amount)`);
  return database;
}

/** The answer's JSON, once its status is as expected. */
export async function answered(request: Promise<Response>, status: number) {
  const response = await request;
  const text = await response.text();
  expect(response.status, text).toBe(status);
  if (status >= 400) expect(response.headers.get("Content-Type")).toBe("application/problem+json");
  return text ? JSON.parse(text) : undefined;
}

export function connect(stack: Stack, name: string, url: string) {
  return answered(stack.api("POST", "/v1/connections", { name, type: "postgres", url }), 201);
}

export function statusOf(stack: Stack, slug: string) {
  return answered(stack.api("GET", `/v1/dashboards/${slug}`), 200);
}

export async function landed(stack: Stack, slug: string) {
  await expect.poll(async () => (await statusOf(stack, slug)).last_run).toMatchObject({ status: "landed" });
  return statusOf(stack, slug);
}

export async function revenue(url: string) {
  const body = JSON.stringify({ queries: [{ measures: ["revenue"] }] });
  const { results } = await answered(fetch(`${url}/query`, { method: "POST", body }), 200);
  return results[0].rows[0].revenue;
}
