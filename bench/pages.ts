import type { Filters, Query } from "../src/shared/model/query.ts";
import { type Case, WIDE } from "./cases.ts";
import { ADDITIVE, AGGREGATES, HOLISTIC, STOCK } from "./measures.ts";

/** What one click asks for. */
export interface Page {
  name: string;
  queries: Query[];
  /** It is read through a viewer token with these filters. */
  grant?: Filters;
}

export function pagesOf(subject: Case): { additive: Page; holistic: Page } {
  return { additive: page(subject, "additive", ADDITIVE), holistic: page(subject, "distinct and median", HOLISTIC) };
}

function page({ hasDay, groupings, ranked }: Case, name: string, measures: string[]): Page {
  const queries = grouped(measures, [], ...(hasDay ? [["day:month"]] : []), ...groupings);
  return { name, queries: ranked ? [...queries, topTen(ranked, measures)] : queries };
}

function grouped(measures: string[], ...groupings: string[][]): Query[] {
  return groupings.map((by) => ({ by, measures }));
}

function topTen(key: string, measures: string[]): Query {
  return { by: [key], measures: [...new Set(["revenue", ...measures])], sort: "revenue:desc", limit: 10 };
}

function matrix(name: string, measure: string): Page {
  const [rows, cols, cells, total] = grouped([measure], ["channel"], ["day:month"], ["channel", "day:month"], []);
  return { name, queries: [rows, cols, { ...cells, within: [{ back: 2 }, { back: 1 }] }, total] };
}

export const FEATURE_PAGES: Page[] = [
  ...Object.entries(AGGREGATES).map(([key, { spec }]) => ({
    name: `\`${(spec as { agg: string }).agg}\``,
    queries: grouped([key], [], ["region"]),
  })),
  { name: "a stock", queries: grouped([STOCK], [], ["region"], ["day:month"]) },
  { name: "top 10 with Other, sum", queries: [{ ...topTen("product", []), other: true }] },
  { name: "top 10 with Other, distinct", queries: [{ ...topTen("product", ["customers"]), other: true }] },
  matrix("matrix with subtotals, sum", "revenue"),
  matrix("matrix with subtotals, distinct", "customers"),
  {
    name: "member search",
    queries: [{ by: ["product"], measures: [], filters: { product: { contains: "U-123" } }, limit: 50 }],
  },
  ...Object.values(pagesOf(WIDE)).map(({ name, queries }) => ({
    name: `viewer token, ${name}`,
    queries,
    grant: { region: { in: ["eu"] } },
  })),
];
