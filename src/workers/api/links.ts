import { z } from "@hono/zod-openapi";
import { problemSchema } from "../../shared/answer-schemas.ts";
import { filtersSchema } from "../../shared/engine/query-schema.ts";
import { issueViewerToken, MAX_TOKEN_SECONDS, rotateLink } from "../../shared/operations/links.ts";
import type { ViewerToken } from "../../shared/operations/summaries.ts";
import { jsonBody } from "./bodies.ts";
import { slugParams as params } from "./dashboard-schemas.ts";
import { createRoutes, json, REFUSALS } from "./routing.ts";

// Strict, so that a misspelt `filters` can't make a token that shows everything.
const tokenRequest = z.strictObject({
  filters: filtersSchema.optional(),
  expires_in: z.int().min(1).max(MAX_TOKEN_SECONDS).describe("Seconds, a year at most"),
});

const viewerTokenSchema = z.object({
  url: z.string(),
  expires_at: z.iso.datetime(),
  warnings: z.array(problemSchema),
}) satisfies z.ZodType<ViewerToken>;

export const linkRoutes = createRoutes();

linkRoutes.openapi(
  {
    method: "post",
    path: "/{slug}/link",
    summary: "Replace the link, which ends the old one and its viewer tokens",
    request: { params },
    responses: { 200: json("The new link", z.object({ url: z.string() })), ...REFUSALS },
  },
  async (c) => c.json({ url: await rotateLink(c.var.author, c.req.valid("param").slug) }, 200),
);

linkRoutes.openapi(
  {
    method: "post",
    path: "/{slug}/viewer-tokens",
    summary: "Make a signed link whose filters its reader can't lift",
    middleware: jsonBody,
    request: { params, body: json("What it shows, and for how long", tokenRequest) },
    responses: { 201: json("The signed link", viewerTokenSchema), ...REFUSALS },
  },
  async (c) => {
    const { filters = {}, expires_in } = c.req.valid("json");
    return c.json(await issueViewerToken(c.var.author, c.req.valid("param").slug, filters, expires_in), 201);
  },
);
