import * as z from "zod";
import { toPointer } from "../json-pointer.ts";
import type { Filter, Filters, PageQuery } from "../model/query.ts";
import { MAX_BY, MAX_FILTER_VALUES, MAX_LIMIT, MAX_QUERIES } from "../model/query.ts";
import { Refusal } from "../problems.ts";

const MAX_PROBLEMS = 20;

const name = z.string().max(100);
const values = z.array(z.union([z.string(), z.number(), z.boolean(), z.null()])).max(MAX_FILTER_VALUES);
const bound = z.union([z.string(), z.number()]);

export const filterSchema: z.ZodType<Filter> = z.strictObject({
  in: values.optional(),
  not_in: values.optional(),
  from: bound.optional(),
  to: bound.optional(),
  contains: z.string().max(1000).optional(),
});

export const filtersSchema = z.record(name, filterSchema);

export const pageQuerySchema: z.ZodType<PageQuery> = z.strictObject({
  snapshot: name.optional(),
  filters: filtersSchema.optional(),
  queries: z
    .array(
      z.strictObject({
        dataset: name.optional(),
        by: z.array(name).max(MAX_BY).optional(),
        measures: z.array(name).max(100).optional(),
        filters: filtersSchema.optional(),
        sort: name.optional(),
        limit: z.int().min(1).max(MAX_LIMIT).optional(),
        other: z.boolean().optional(),
        within: z
          .array(z.strictObject({ back: z.int().min(1), other: z.boolean().optional() }))
          .max(MAX_BY)
          .optional(),
      }),
    )
    .max(MAX_QUERIES),
});

export function sortedFilters(filters: Filters = {}): Filters {
  const entries = Object.entries(filters).sort(([left], [right]) => (left < right ? -1 : 1));
  for (const [, filter] of entries) {
    filter.in?.sort();
    filter.not_in?.sort();
  }
  return Object.fromEntries(entries);
}

/** Checks a request's shape, and spells it one way, so that its JSON can be a cache key. */
export function parsePageQuery(json: unknown): PageQuery {
  const parsed = pageQuerySchema.safeParse(json);
  if (!parsed.success) {
    const problems = parsed.error.issues.slice(0, MAX_PROBLEMS).map(({ code, path, message }) => ({
      code: code === "too_big" ? "query_too_large" : "schema",
      path: toPointer(path.map(String)),
      message,
    }));
    throw new Refusal(400, problems[0].code, `${problems[0].path || "The query"}: ${problems[0].message}`, problems);
  }
  const { snapshot, filters, queries } = parsed.data;
  return {
    snapshot,
    filters: sortedFilters(filters),
    queries: queries.map(({ dataset, by = [], measures = [], filters, sort, limit, other = false, within }) => ({
      dataset,
      by,
      measures,
      filters: sortedFilters(filters),
      sort,
      limit,
      other,
      within,
    })),
  };
}
