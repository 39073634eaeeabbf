import { afterAll, beforeAll, expect, test } from "vitest";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";
import { type Stack, startStack } from "../support/stack.ts";
import { SHOP } from "./shop.ts";

let database: TestDatabase;
let stack: Stack;

beforeAll(async () => {
  [database, stack] = await Promise.all([createDatabase(), startStack()]);
  await database.sql.unsafe(SHOP);
  await stack.api("POST", "/v1/connections", { name: "shop", type: "postgres", url: database.url });
});

afterAll(async () => {
  await stack?.stop();
  await database?.drop();
});

interface Answer {
  status: number;
  code?: string;
  rows: Record<string, unknown>[];
  advisories: { code: string; path: string; message: string }[];
  problems: Answer["advisories"];
}

async function call(method: string, path: string, body: object) {
  const response = await stack.api(method, path, body);
  return { ...((await response.json()) as Answer), status: response.status };
}

const validate = (sql: string, more = {}) => call("POST", "/v1/validate", { connection: "shop", sql, ...more });
const codesOf = async (sql: string, more = {}) => (await validate(sql, more)).advisories.map(({ code }) => code);

test("it counts every row, and shows the first 100 in the statement's order", async () => {
  const answer = await validate("select id, region, amount, day from orders order by id desc; -- newest first");
  expect(answer).toMatchObject({ status: 200, row_count: 240, advisories: [] });
  expect(answer).toHaveProperty("columns.2", { name: "amount", type: "numeric" });
  expect(answer.rows).toHaveLength(100);
  expect(answer.rows[0]).toEqual({ id: 240, region: "eu", amount: 300, day: "2026-08-29" });
  expect(answer.rows[99].id).toBe(141);
});

test("numbers are exact, and a type that Islet can't carry is shown and advised of", async () => {
  const { rows, advisories, ...rest } = await validate(
    `select 9007199254740993 as big, 0.10 as tenth, 'NaN'::float8 as nan, true as yes, null::int as nothing, '{"a": 1}'::jsonb as doc`,
  );
  expect(rows).toEqual([
    { big: "9007199254740993", tenth: 0.1, nan: "NaN", yes: true, nothing: null, doc: '{"a": 1}' },
  ]);
  expect(advisories).toMatchObject([{ code: "sql", message: expect.stringContaining("doc::text") }]);
  expect(await validate("select null::int as nothing")).toMatchObject({ row_count: 1, status: rest.status });
});

test("its advisories are a publish's findings", async () => {
  const hidden = "with c as (select region, count(distinct customer_id) n from orders group by 1) select * from c";
  expect(await codesOf(hidden, { mode: "cube" })).toEqual(["non_additive", "row_sources"]);
  expect(await codesOf("select region, approx_count_distinct(id) n from orders group by 1")).toEqual(["approximate"]);
  const cube = "select region, grouping(region) as __g_region, avg(amount) mean from orders group by cube(region)";
  expect(await codesOf(cube, { mode: "lattice" })).toEqual([]);
  expect(await codesOf(cube, { mode: "cube" })).toEqual(["lattice_shape", "non_additive"]);
  expect(await codesOf("select id from orders where false")).toEqual(["no_rows"]);

  const levels = "select day, amount as ending_arr, amount as new_arr from orders";
  expect(await codesOf(levels)).toEqual(["likely_stock"]);
  expect(await codesOf(levels, { stock: ["ending_arr"] })).toEqual(["stock"]);
  expect(await codesOf(levels, { stock: ["ending_ar"] })).toEqual(["reference", "likely_stock"]);
});

test("the sample data can be validated against", async () => {
  const sql = "select region, avg(quantity) as mean from orders group by 1";
  expect(await codesOf(sql, { connection: "self" })).toEqual(["non_additive"]);
});

test("a statement past the parser's depth is untraced, and the next is traced again", async () => {
  expect(await codesOf(`select 1${" + 1".repeat(2000)} as n`)).toEqual(["untraced"]);
  expect(await codesOf(`select avg(id) from orders where id in (${"1234,".repeat(17_000)} 2)`)).toEqual([
    "non_additive",
  ]);
});

test("what can't run is refused with its cause", async () => {
  const atSql = { status: 422, problems: [{ code: "sql", path: "/sql" }] };
  expect(await validate("select nope from orders")).toMatchObject(atSql);
  expect(await validate("delete from orders returning id")).toMatchObject(atSql);
  expect(await validate("select 1; select 2")).toMatchObject(atSql);
  expect(await validate("select 1 / (id - 200) as late from orders")).toMatchObject(atSql);
  expect(await validate("select 1", { connection: "other" })).toMatchObject({ status: 422, code: "reference" });
  expect(await validate("select 1", { mode: "square" })).toMatchObject({ status: 400 });
  expect(await validate(`select 1 ${" ".repeat(100_000)}`)).toMatchObject({ status: 400 });
  expect((await fetch(new URL("/v1/validate", stack.url), { method: "POST" })).status).toBe(401);
});

test("a publish refuses a distinct count in a CTE, and takes the records", async () => {
  const publish = (sql: string, customers: object) =>
    call("PUT", "/v1/dashboards/customers?dry_run=true", {
      title: "Customers",
      source: { connection: "shop" },
      datasets: { main: { sql, dimensions: { region: {} }, measures: { customers } } },
      tiles: [{ type: "kpi", measure: "customers" }],
    });
  const hidden = "with c as (select region, count(distinct customer_id) customers from orders group by 1) table c";
  expect(await publish(hidden, { agg: "sum" })).toMatchObject({
    status: 422,
    problems: [{ code: "non_additive", path: "/datasets/main/measures/customers" }],
  });
  const mended = await publish("select region, customer_id from orders", {
    agg: "count_distinct",
    column: "customer_id",
  });
  expect(mended).toMatchObject({ warnings: [], datasets: { main: { seed_rows: 240 } } });
});
