import { afterAll, beforeAll, expect, test } from "vitest";
import { answered } from "../api/support.ts";
import { connect, salesSpec, TestDashboard } from "../runs/dashboards.ts";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";
import { type Stack, startStack } from "../support/stack.ts";

const FANNED = "select o.region, o.amount from orders o join items i on i.order_id = o.id";
const LOOKED_UP = "select c.region, o.amount from orders o join customers c on c.id = o.customer_id";

let stack: Stack;
let database: TestDatabase;

beforeAll(async () => {
  database = await createDatabase();
  await database.sql.unsafe(`
    create table orders (id, customer_id, region, amount) as values (1, 1, 'eu', 100), (2, 2, 'us', 50);
    create table items (order_id) as values (1), (1), (1), (2);
    create table customers (id, region) as values (1, 'eu'), (2, 'us')`);
  stack = await startStack();
  await connect(stack, database.url);
  const inFile = { name: "small", type: "postgres", url: database.url, delivery: "in-file" };
  await answered(stack.api("POST", "/v1/connections", inFile), 201);
});

afterAll(async () => {
  await stack?.stop();
  await database?.drop();
});

test.each([
  ["a publish", "shop", ""],
  ["a dry run", "shop", "?dry_run=true"],
  ["a cube", "small", ""],
])("%s that fans out is refused", async (_name, connection, query) => {
  const spec = salesSpec(FANNED, { source: { connection } });
  const { problems } = await answered(stack.api("PUT", `/v1/dashboards/fanned${query}`, spec), 422);
  const message = expect.stringContaining("a factor of 2.");
  expect(problems).toMatchObject([
    { code: "fan_out", path: "/datasets/main/measures/revenue", message },
    { code: "fan_out", path: "/datasets/main/measures/sales", message },
  ]);
  await answered(stack.api("GET", "/v1/dashboards/fanned"), 404);
});

test("repeats that the author allows are published", async () => {
  const measures = { revenue: { agg: "sum", column: "amount", allow: ["fan_out"] } };
  const report = await answered(
    stack.api("PUT", "/v1/dashboards/meant?dry_run=true", salesSpec(FANNED, {}, { measures })),
    200,
  );
  expect(report.obligations).toMatchObject([{ status: "verified", message: expect.stringContaining("allowed") }]);
});

test("a verified join that later fans out holds the refresh, until the data is mended", async () => {
  const dashboard = new TestDashboard(stack, "verified");
  const { obligations } = await dashboard.publish(salesSpec(LOOKED_UP));
  expect(obligations).toMatchObject([{ dataset: "main", constructs: ["join"], status: "verified" }]);
  expect(await dashboard.ended()).toMatchObject({ status: "landed" });
  expect((await dashboard.readerStatus()).checks).toContainEqual({ dataset: "main", kind: "joins" });

  await database.sql`insert into customers values (1, 'apac')`;
  await dashboard.refresh();
  const held = await dashboard.ended();
  expect(held.status).toBe("held");
  expect(held.problems[0]).toMatchObject({ code: "fan_out", message: expect.stringContaining("a factor of 1.5.") });
  expect(await dashboard.totals()).toEqual({ sales: 2, revenue: 150 });
  expect(await dashboard.page()).not.toContain("customers");

  await database.sql`delete from customers where id = 1 and region = 'eu'`;
  await database.sql`update orders set amount = 60 where id = 2`;
  await dashboard.land();
  expect(await dashboard.totals()).toEqual({ sales: 2, revenue: 160 });
});
