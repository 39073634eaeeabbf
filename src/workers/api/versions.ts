import { z } from "@hono/zod-openapi";
import { entityTag, parseIfMatch } from "../../shared/control/precondition.ts";
import { listVersions, readVersionSpec, restoreVersion, VERSIONS_LISTED } from "../../shared/operations/versions.ts";
import { reportSchema } from "../../shared/publish/report.ts";
import { ifMatchHeader, publishQuery, SPEC_CONTENT, slugParams } from "./dashboard-schemas.ts";
import { createRoutes, json, REFUSALS } from "./routing.ts";

const versionNumber = z
  .string()
  .regex(/^\d{1,9}$/, "A version is a whole number.")
  .transform(Number);
const params = slugParams.extend({ version: versionNumber });
const versionSchema = z.object({ version: z.int(), created_at: z.iso.datetime(), live: z.boolean() });

export const versionRoutes = createRoutes();

versionRoutes.openapi(
  {
    method: "get",
    path: "/{slug}/versions",
    summary: "List versions",
    request: { params: slugParams, query: z.strictObject({ before: versionNumber.optional() }) },
    responses: {
      200: json(`Newest first, up to ${VERSIONS_LISTED}`, z.object({ versions: z.array(versionSchema) })),
      ...REFUSALS,
    },
  },
  async (c) => {
    const versions = await listVersions(c.var.author, c.req.valid("param").slug, c.req.valid("query").before);
    return c.json({ versions }, 200);
  },
);

versionRoutes.openapi(
  {
    method: "get",
    path: "/{slug}/versions/{version}/spec",
    summary: "Get a version's spec, byte for byte",
    request: { params },
    responses: { 200: SPEC_CONTENT, ...REFUSALS },
  },
  async (c) => {
    const { slug, version } = c.req.valid("param");
    const { text, mediaType } = await readVersionSpec(c.var.author, slug, version);
    return c.newResponse(text, 200, { "Content-Type": `${mediaType}; charset=utf-8` });
  },
);

versionRoutes.openapi(
  {
    method: "post",
    path: "/{slug}/versions/{version}/restore",
    summary: "Publish a version's spec again, as a new version",
    request: { params, headers: ifMatchHeader, query: publishQuery },
    responses: { 200: json("The new version, or a dry run", reportSchema), ...REFUSALS },
  },
  async (c) => {
    const { slug, version } = c.req.valid("param");
    const dryRun = c.req.valid("query").dry_run;
    const expected = parseIfMatch(c.req.valid("header")["if-match"]);
    const report = await restoreVersion(c.var.author, slug, version, { dryRun, expected });
    return c.json(report, 200, dryRun ? {} : { ETag: entityTag(report.version) });
  },
);
