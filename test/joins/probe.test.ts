import { readFile } from "node:fs/promises";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { planJoins } from "../../src/shared/joins/plan.ts";
import { settleJoins } from "../../src/shared/joins/probe.ts";
import { openPostgres } from "../../src/shared/sources/postgres/postgres.ts";
import type { Source } from "../../src/shared/sources/source.ts";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";
import { CASES } from "./cases.ts";
import { LIMITS, measure, plan, settle, verdictOf } from "./support.ts";

const FANNED = "select o.id, o.amount v, i.quantity from orders o join items i on i.order_id = o.id";

let database: TestDatabase;
let source: Source;

beforeAll(async () => {
  database = await createDatabase();
  await database.sql.unsafe(await readFile(new URL("shop.sql", import.meta.url), "utf8"));
  await database.sql`analyze`;
});
beforeEach(async () => {
  source = await openPostgres(database.url);
});
afterEach(() => source.close());
afterAll(() => database?.drop());

test.each(CASES)("%s: %s", async (_name, verdict, sql, agg) => {
  const settled = await settle(source, sql, [measure(agg)]);
  expect(verdictOf(settled), settled.obligation.message).toBe(verdict);
});

test("one row source has no obligation", async () => {
  expect(await plan(source, "select amount v from orders /* join items */ where id in (select 1)")).toBeUndefined();
  expect(await plan(source, "select amount v from orders union all select paid from payments")).toBeUndefined();
});

test("a shared lookup is tested as a join, and one on the row's key has no obligation", async () => {
  const lookup = (key: string) =>
    `select (select sum(seconds) from visits where customer_id = o.${key}) v from orders o`;
  expect(await plan(source, lookup("id"))).toBeUndefined();
  expect((await settle(source, lookup("customer_id"))).obligation).toMatchObject({
    constructs: ["correlated subquery"],
    message: expect.stringMatching(/visits.*correlated subquery.*factor of 1\.5/),
  });
});

test("a fan-out names its measure, table, join, factor and remedy", async () => {
  const measures = [measure(), measure("sum", { key: "units", column: "quantity" })];
  const { obligation, problems } = await settle(source, FANNED, measures);
  expect(problems).toMatchObject([{ code: "fan_out", path: "/datasets/main/measures/total" }]);
  expect(problems[0].message).toMatch(/"total".*orders \(o\).*items \(i\).*3 became 5.*1\.67.*allow: \[fan_out\]/);
  expect(obligation).toMatchObject({ dataset: "main", constructs: ["join"], status: "open" });
});

test("allow waives one measure and no other", async () => {
  const allowed = measure("sum", { allowsFanOut: true });
  const { obligation } = await settle(source, FANNED, [allowed]);
  expect(obligation).toMatchObject({ status: "verified", message: expect.stringContaining('allowed for "total"') });
  const { problems } = await settle(source, FANNED, [allowed, measure("count", { key: "orders" })]);
  expect(problems).toMatchObject([{ path: "/datasets/main/measures/orders" }]);
});

test("one repeat among many rows is found, and its factor shows", async () => {
  const sql = "select n v from generate_series(1, 50000) n left join payments on order_id = n";
  expect(verdictOf(await settle(source, sql))).toBe(1.00002);
});

test("measures of one table share a probe", async () => {
  const measures = Array.from({ length: 24 }, (_, index) => measure("sum", { key: `m${index}`, column: "quantity" }));
  const read = vi.spyOn(source, "read");
  expect(verdictOf(await settle(source, FANNED, measures))).toBe("verified");
  expect(read.mock.calls.filter(([sql]) => sql.includes("join items"))).toHaveLength(1);
});

test("an untraced statement is open, with a check to run", async () => {
  const facts = { traced: false as const, sql: FANNED, columns: [], reason: "it is too long" };
  const { obligation, problems } = await settleJoins(
    source,
    planJoins("main", facts, [measure()], source.dialect),
    LIMITS,
  );
  expect(problems).toEqual([]);
  expect(obligation).toMatchObject({ status: "open", message: expect.stringMatching(/too long.*equals_sql/) });
});

test("a probe that the source won't prepare is open, and the transaction goes on", async () => {
  const planned = JSON.parse(JSON.stringify(await plan(source, FANNED)).replaceAll("join items", "join gone"));
  const { obligation } = await settleJoins(source, planned, LIMITS);
  expect(obligation).toMatchObject({ status: "open", message: expect.stringContaining("gone") });
  expect(verdictOf(await settle(source, FANNED))).toBe(1.67);
});

test.each([
  ["fails", "1 / (i.line - 1) > 0", LIMITS, "division by zero"],
  ["runs out of time", "pg_sleep(i.line * 20) is not null", { timeoutMs: 1500 }, "out of time"],
])("a probe that %s is open", async (_name, condition, limits, cause) => {
  const { obligation, problems } = await settle(source, `${FANNED} where ${condition}`, [measure()], limits);
  expect(problems).toEqual([]);
  expect(obligation).toMatchObject({ status: "open", message: expect.stringContaining(cause) });
});

test("a probe grows in step with the statement", async () => {
  const chain = (steps: number, next: (last: string) => string) => {
    const ctes = Array.from({ length: steps }, (_, step) => `c${step + 1} as (${next(`c${step}`)})`);
    return `with c0 as (${FANNED}), ${ctes.join(", ")} select * from c${steps}`;
  };
  const doubling = chain(40, (last) => `select * from ${last} union all select * from ${last}`);
  const { statements } = await plan(source, doubling);
  expect(statements[0].sql.length).toBeLessThan(doubling.length * 10);

  const widening = chain(40, (last) => `select a.id, a.v + b.v v from ${last} a join ${last} b using (id)`);
  expect((await plan(source, widening)).doubts).toMatchObject([{ reason: expect.stringContaining("too many") }]);
});
