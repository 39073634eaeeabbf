import type { Query } from "../src/shared/engine/query.ts";

/** A dashboard to measure: a statement over `orders`, which PostgreSQL and DuckDB both run. */
export interface Case {
  name: string;
  sql: string;
  /** The dimensions other than `day`. */
  categories: string[];
  hasDay: boolean;
  /** Sums of doubles depend on their order, so they are not compared digit for digit. */
  hasDoubles: boolean;
  /** Runs at every size and has its readers' memory measured. The other cases run at the smallest size only. */
  isMain: boolean;
  /** For data in the file. */
  mode?: "rows";
}

export interface Page {
  name: string;
  queries: Query[];
}

const NARROW = ["day", "region", "plan", "channel", "device", "customer_id", "amount"];

/** `changes` gives columns another expression, or with null takes them away. */
function variant(name: string, changes: Record<string, string | null>, options: Partial<Case> = {}): Case {
  const columns = [...new Set([...NARROW, ...Object.keys(changes)])].filter((column) => changes[column] !== null);
  const list = columns.map((column) => (changes[column] ? `${changes[column]} as ${column}` : column));
  return {
    name,
    sql: `select ${list.join(", ")} from orders`,
    categories: columns.filter((column) => !["day", "customer_id", "amount"].includes(column)),
    hasDay: columns.includes("day"),
    hasDoubles: false,
    isMain: false,
    ...options,
  };
}

export const CASES: Case[] = [
  variant("narrow", {}, { isMain: true }),
  variant("wide", { product: "product" }, { isMain: true }),
  variant(
    "all-distinct",
    { customer_id: "order_id", amount: "cast(order_id * 7919 % 100000007 * 0.01 as decimal(12, 2))" },
    { isMain: true },
  ),
  variant("skewed", {
    day: "case when order_id % 5 > 0 then date '2026-12-31' - cast(order_id % 7 as integer) else day end",
    region: "case when order_id % 11 > 0 then 'us' else region end",
    customer_id: "case when order_id % 3 > 0 then customer_id % 10 else customer_id end",
    amount: "case when order_id % 13 > 3 then 9.99 else amount end",
  }),
  variant("sparse", {
    channel: "case when order_id % 7 = 0 then channel end",
    customer_id: "case when order_id % 3 = 0 then customer_id * 1000003 end",
    amount: "case when order_id % 10 = 0 then amount end",
  }),
  variant("text-ids", { customer_id: "customer_email" }),
  variant("doubles", { amount: "sqrt(cast(amount as float8) + order_id)" }, { hasDoubles: true }),
  variant("no-date", { day: null }),
];

export function pagesOf(subject: Case): { additive: Page; holistic: Page } {
  return {
    additive: page(subject, "additive", ["revenue", "orders"]),
    holistic: page(subject, "distinct and median", ["customers", "median_amount"]),
  };
}

function page({ hasDay, categories }: Case, name: string, measures: string[]): Page {
  const groupings = [[], ...(hasDay ? [["day:month"]] : []), ["region"], ["plan"], ["channel", "device"]];
  const queries: Query[] = groupings.map((by) => ({ by, measures }));
  if (categories.includes("product")) {
    queries.push({
      by: ["product"],
      measures: [...new Set(["revenue", ...measures])],
      sort: "revenue:desc",
      limit: 10,
    });
  }
  return { name, queries };
}

export function specOf({ name, sql, categories, hasDay, mode }: Case, connection: string): object {
  const measures = {
    revenue: { agg: "sum", column: "amount" },
    orders: { agg: "count" },
    customers: { agg: "count_distinct", column: "customer_id" },
    median_amount: { agg: "median", column: "amount" },
  };
  const dimensions = {
    ...(hasDay && { day: { type: "date" } }),
    ...Object.fromEntries(categories.map((key) => [key, {}])),
  };
  const tiles = [
    { type: "filter", dimension: "region", multi: true },
    ...Object.keys(measures).map((measure) => ({ type: "kpi", measure, w: 3 })),
    ...(hasDay ? [{ type: "chart", chart: "line", x: "day:month", measure: "revenue" }] : []),
    { type: "chart", chart: "bar", x: "channel", series: "device", measure: "revenue" },
    ...["region", "plan"].map((group) => ({ type: "table", group, w: 6 })),
  ];
  return { title: name, source: { connection }, datasets: { main: { sql, mode, dimensions, measures } }, tiles };
}
