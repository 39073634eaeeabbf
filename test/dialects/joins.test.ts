import { readFile } from "node:fs/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { planJoins } from "../../src/shared/joins/plan.ts";
import { settleJoins } from "../../src/shared/joins/probe.ts";
import { DIALECTS } from "../../src/shared/sources/dialects/all.ts";
import { CASES } from "../joins/cases.ts";
import { LIMITS, measure, verdictOf } from "../joins/support.ts";
import { factsFrom, factsOf, syntaxErrorIn } from "../lineage/support.ts";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";
import { openAs } from "./support.ts";
import { installVendorFunctions, translate, vendorName } from "./translate.ts";
import { WAREHOUSES } from "./vendors.ts";

const ITEMS = "orders o join items i on i.order_id = o.id";
const PAID = "items i join payments p on p.order_id = i.order_id";
/** With no keys to go by, the factor is that of the rows that are looked up. */
const KEYLESS = { "a scalar subquery for each order": 2 };
/** They parse, but rest on PostgreSQL's keys, functions or rules for names. */
const POSTGRES_ONLY =
  /GROUP BY the key$|beside a sum|for each line|own set-returning|names with|quoted names|named as their tables|sums that overlap|a calendar, counted/;
/** What only the dialect's second parser turns down, and what SQL Server lacks or takes for recursion. */
const UNPARSED = {
  bigquery: /v, unnest/,
  databricks: /::|recursive/,
  sqlserver: /(except|intersect) all|^with orders as/,
};

const BOXES = `create table boxes (order_id int, sizes int[], list text, note xml);
  insert into boxes values (1, '{5,5}', '5,5', '<a/>'), (2, '{7}', '7', '<a/>'), (2, '{7}', '7', '<b/>')`;

let database: TestDatabase;
beforeAll(async () => {
  database = await createDatabase();
  await installVendorFunctions(database.url);
  await database.sql.unsafe(await readFile(new URL("../joins/shop.sql", import.meta.url), "utf8"));
  await database.sql.unsafe(BOXES);
  await database.sql`analyze`;
});
afterAll(() => database?.drop());

async function settle(dialect, sql: string, agg?, sent = []) {
  const source = await openAs(dialect, database.url, sent);
  try {
    const column = agg === "count" ? undefined : vendorName(dialect, "v");
    const plan = planJoins("main", await factsOf(source, sql), [measure(agg, { column })], source.dialect);
    return await settleJoins(source, plan, LIMITS);
  } finally {
    await source.close();
  }
}

function isWrittenIn(dialect, sql: string): boolean {
  try {
    translate(dialect, DIALECTS[dialect].subquery(sql));
    return !syntaxErrorIn(dialect, sql) && !UNPARSED[dialect]?.test(sql);
  } catch {
    return false;
  }
}

/** The dialects take turns at the cases, unless EVERY_CASE is set. */
const TURNS = CASES.filter(([name]) => !POSTGRES_ONLY.test(name)).map((each, index) => {
  const dialects = WAREHOUSES.filter((dialect) => isWrittenIn(dialect, each[2]));
  return { each, dialects: process.env.EVERY_CASE ? dialects : [dialects[index % dialects.length]] };
});

describe.each(WAREHOUSES)("%s", (dialect) => {
  const cases = TURNS.filter(({ dialects }) => dialects.includes(dialect)).map(({ each }) => each);

  test("it has its share of PostgreSQL's cases", () => expect(cases.length).toBeGreaterThan(20));

  test.each(cases)("%s: %s", async (name, verdict, sql, agg) => {
    const settled = await settle(dialect, sql, agg);
    expect(verdictOf(settled), settled.obligation.message).toBe(KEYLESS[name] ?? verdict);
  });

  test("a join to one takes one statement, which numbers only the rows and columns that matter", async () => {
    const sent = [];
    const sql =
      "with x as (select * from orders o where o.id > 1) select x.amount v from x join customers c on c.id = x.customer_id";
    expect(verdictOf(await settle(dialect, sql, "sum", sent))).toBe("verified");
    expect(sent).toHaveLength(1);
    expect(sent[0]).toMatch(/from orders o where \(o\.id > 1\)/);
    expect(sent[0]).not.toMatch(/(order by|hash\(|struct\()[^)]*tags/i);
  });
});

test.each([
  ["verified", "select s v from orders o cross apply (select sum(quantity) s from items where order_id = o.id) i"],
  [1.5, "select s v from payments p cross apply (select sum(quantity) s from items where order_id = p.order_id) i"],
  [2.25, "select s v from orders o cross apply (select sum(amount) s from orders p where p.id >= o.id and o.id < 4) i"],
  [1.75, `select s v from orders o cross apply (select sum(quantity) s from ${PAID} where i.order_id = o.id) x`],
  [
    "verified",
    `select s v from orders o cross apply (select sum(quantity) s from ${PAID} where i.order_id = o.id) x where o.id > 1`,
  ],
  [
    "verified",
    `select s v from orders o cross apply (select sum(quantity * paid) s from ${PAID} where i.order_id = o.id and line = 1) x`,
  ],
  [1.33, `select distinct top 4 o.id, i.line, o.amount v from ${ITEMS} order by o.id desc, i.line`],
  ["verified", `select top 3 o.amount v from ${ITEMS} order by o.id desc`],
  [1.67, `;with j as (select o.amount from ${ITEMS}) select amount v from j order by 1;`],
  [1.67, "select amount v from orders o cross apply (select * from items where order_id = o.id) i"],
  [
    "verified",
    "select amount v from orders o cross apply (select top 1 * from items where order_id = o.id order by line) i",
  ],
  [1.67, `with x as (select o.day, sum(o.amount) s from ${ITEMS} group by o.day) select s v from x`],
  [
    "verified",
    "with d (n) as (select 1 union all select n + 1 from d where n < 5) select amount v from d join orders on id = n",
  ],
])("SQL Server's own syntax: %s for %s", async (verdict, sql) => {
  const settled = await settle("sqlserver", sql);
  expect(verdictOf(settled), settled.obligation.message).toBe(verdict);
});

/** The FROM of a statement with `other` joined to the boxes, and the value of an element. */
const ELEMENTS = [
  ["bigquery", (other) => `${other}, unnest(b.sizes) as size`, "size"],
  ["bigquery", (other) => `${other}, unnest(b.sizes) as size with offset as place`, "size"],
  ["snowflake", (other) => `${other}, lateral flatten(input => b.sizes) f`, "f.value"],
  ["snowflake", (other) => `${other}, lateral split_to_table(b.list, ',') f`, "cast(f.value as int)"],
  ["redshift", (other) => `${other}, b.sizes as size`, "size"],
  ["databricks", (other) => `${other} lateral view explode(b.sizes) e as size`, "size"],
  ["databricks", (other) => `${other}, lateral explode(b.sizes) as e (size)`, "size"],
  ["sqlserver", (other) => `${other} cross apply string_split(b.list, ',') s`, "cast(s.value as int)"],
] as const;

test.each(ELEMENTS)(
  "%s: equal elements of a table function are rows of their own (%#)",
  async (dialect, from, value) => {
    for (const [other, verdict] of [
      ["orders o on o.id = b.order_id", "verified"],
      ["payments p on p.order_id = b.order_id", 1.5],
    ]) {
      const settled = await settle(dialect, `select ${value} v from ${from(`boxes b join ${other}`)}`);
      expect(verdictOf(settled), settled.obligation.message).toBe(verdict);
    }
  },
);

test.each([
  ["verified", "orders o on o.id = 1", "b.order_id > 0"],
  [1.5, "payments p on p.order_id = (size - 3) / 2", "b.order_id > 0"],
  ["verified", "payments p on p.order_id = (size - 3) / 2", "b.order_id = 2"],
])("BigQuery's sum of an array's elements that are joined: %s with %s", async (verdict, other, kept) => {
  const sql = `select (select sum(size) from unnest(b.sizes) as size join ${other}) v from boxes b where ${kept}`;
  const settled = await settle("bigquery", sql);
  expect(verdictOf(settled), settled.obligation.message).toBe(verdict);
});

test("a function that reads no row is numbered as a table is", async () => {
  const sql = "select s.value from string_split('1,2,2', ',') s join payments p on p.order_id = cast(s.value as int)";
  expect(verdictOf(await settle("sqlserver", sql, "count"))).toBe(1.33);
});

test("a column that can't be sorted still tells rows apart", async () => {
  const sql = (other) => `select b.order_id v from boxes b join ${other} and b.note is not null`;
  expect(verdictOf(await settle("sqlserver", sql("orders o on o.id = b.order_id")))).toBe("verified");
  expect(verdictOf(await settle("sqlserver", sql("payments p on p.order_id = b.order_id")))).toBe(1.33);
});

/** PostgreSQL has no PIVOT, so these are traced without it. Their probes have none either. */
describe.each([
  ["bigquery", "1 as one, 2 as two", "one", "two"],
  ["snowflake", "1, 2", '"1"', '"2"'],
  ["redshift", "1 as one, 2 as two", "one", "two"],
  ["databricks", "1 as one, 2 as two", "one", "two"],
  ["sqlserver", "[1], [2]", "[1]", "[2]"],
])("%s's PIVOT", (dialect, listed, one, two) => {
  const pivot = (by) =>
    `(select o.day, i.${by} k, o.amount from ${ITEMS}) j pivot (sum(amount) for k in (${listed})) p`;
  const named = (names) => names.split(" ").map((name) => vendorName(dialect, name));
  const tables = Object.fromEntries(
    ["orders id day amount", "items order_id line quantity", "payments order_id"]
      .map(named)
      .map(([table, ...columns]) => [table, columns]),
  );

  test.each([
    ["verified", `select ${one} v from ${pivot("line")}`],
    [1.5, `select ${one} v from ${pivot("quantity")}`],
    ["verified", `select ${two} v from ${pivot("quantity")}`],
    ["verified", `select ${one} v from ${pivot("quantity")} where day > '2026-01-01'`],
    [3, `select ${one} v from ${pivot("line")} cross join payments`],
  ])("%s for %s", async (verdict, sql) => {
    const column = vendorName(dialect, "v");
    const facts = await factsFrom(sql, [{ name: column, type: "decimal", typeName: "numeric" }], tables, dialect);
    const source = await openAs(dialect, database.url);
    const plan = planJoins("main", facts, [measure("sum", { column })], source.dialect);
    const settled = await settleJoins(source, plan, LIMITS).finally(() => source.close());
    expect(verdictOf(settled), settled.obligation.message).toBe(verdict);
  });
});
