import { z } from "@hono/zod-openapi";
import { problemSchema } from "../../shared/answer-schemas.ts";
import type { DashboardSummary } from "../../shared/operations/summaries.ts";
import { stateSchema } from "../../shared/publish/report.ts";
import type { Run } from "../../shared/runs/dashboard-api.ts";
import { SLUG_PATTERN, SLUG_RULE } from "../../shared/spec/slug.ts";

const instant = z.iso.datetime().nullable();

export const slugParams = z.object({
  slug: z.string().regex(SLUG_PATTERN, SLUG_RULE),
});

export const ifMatchHeader = z.object({
  "if-match": z.string().optional().describe('The version that is expected, such as "3"'),
});

export const publishHeaders = ifMatchHeader.extend({
  "if-none-match": z.literal("*").optional().describe("Only if no dashboard has this slug"),
});

// Strict, so that a misspelt dry_run can't publish.
export const publishQuery = z.strictObject({ dry_run: z.stringbool().optional() });

export const fileQuery = z.strictObject({
  include_rows: z.stringbool().optional().describe("Put served data in the file too"),
});

export const refreshSchema = z.strictObject({ force: z.boolean().optional() });

export const runSchema = z.object({
  id: z.string(),
  status: z.enum(["queued", "running", "landed", "held", "failed", "superseded"]),
  started_at: instant,
  finished_at: instant,
  rows: z.int(),
  problems: z.array(problemSchema),
  notification: z
    .object({ status: z.enum(["pending", "delivered", "failed"]), tries: z.int(), error: z.string().nullable() })
    .optional()
    .describe("Present if the run was one for `source.notify` to hear of"),
}) satisfies z.ZodType<Run>;

export const dashboardSchema = z
  .object({
    slug: z.string(),
    url: z.string(),
    version: z.int(),
    live_version: z.int().nullable(),
    state: stateSchema,
    snapshot: z.string().nullable(),
    refreshed_at: instant,
    next_refresh_at: instant,
    last_run: runSchema.nullable(),
  })
  .meta({ id: "Dashboard" }) satisfies z.ZodType<DashboardSummary>;

const spec = { schema: { $ref: "#/components/schemas/Spec" } };

export const SPEC_CONTENT = {
  description: "The spec",
  content: { "application/yaml": spec, "application/json": spec },
};
