import * as z from "zod";
import { filterSchema } from "../engine/query-schema.ts";
import { toPointer } from "../json-pointer.ts";
import { Refusal } from "../problems.ts";
import { MAX_ROWS } from "../snapshot/writer/sizes.ts";
import { MAX_PAGE_ROWS, type RowsQuery } from "./query.ts";

const name = z.string().max(200);
const filters = z.record(name, filterSchema);

export const rowsQuerySchema: z.ZodType<RowsQuery> = z.strictObject({
  snapshot: name.optional(),
  dataset: name.optional(),
  filters: filters.optional(),
  and: z.array(filters).max(8).optional(),
  sort: name.optional(),
  limit: z.int().min(1).max(MAX_PAGE_ROWS).optional(),
  offset: z.int().min(0).max(MAX_ROWS).optional(),
});

export function parseRowsQuery(json: unknown): RowsQuery {
  const parsed = rowsQuerySchema.safeParse(json);
  if (parsed.success) return parsed.data;
  const [{ code: cause, path: steps, message }] = parsed.error.issues;
  const code = cause === "too_big" ? "query_too_large" : "schema";
  const path = toPointer(steps.map(String));
  throw new Refusal(400, code, `${path || "The query"}: ${message}`, [{ code, path, message }]);
}
