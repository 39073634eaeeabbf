import { z } from "@hono/zod-openapi";
import { entityTag, parseIfMatch, parsePrecondition } from "../../shared/control/precondition.ts";
import {
  deleteDashboard,
  listRuns,
  readSpec,
  refreshDashboard,
  summarize,
  summarizeAll,
} from "../../shared/operations/dashboards.ts";
import { exportFile } from "../../shared/operations/file.ts";
import { PAGE_HEADERS } from "../../shared/page/headers.ts";
import { publish } from "../../shared/publish/publish.ts";
import { reportSchema } from "../../shared/publish/report.ts";
import { jsonBody, readSpecText } from "./bodies.ts";
import {
  dashboardSchema,
  fileQuery,
  ifMatchHeader as headers,
  slugParams as params,
  publishHeaders,
  publishQuery,
  refreshSchema,
  runSchema,
  SPEC_CONTENT,
} from "./dashboard-schemas.ts";
import { linkRoutes } from "./links.ts";
import { createRoutes, json, REFUSALS } from "./routing.ts";
import { versionRoutes } from "./versions.ts";

export const dashboardRoutes = createRoutes();

dashboardRoutes.openapi(
  {
    method: "put",
    path: "/{slug}",
    summary: "Publish a spec",
    request: { params, headers: publishHeaders, query: publishQuery, body: { ...SPEC_CONTENT, required: true } },
    responses: {
      200: json("A new version, or a dry run", reportSchema),
      201: json("A new dashboard", reportSchema),
      ...REFUSALS,
    },
  },
  async (c) => {
    const dryRun = c.req.valid("query").dry_run;
    const expected = parsePrecondition(c.req.valid("header"));
    const spec = await readSpecText(c.req.raw);
    const report = await publish(c.var.author, c.req.valid("param").slug, spec, { dryRun, expected });
    if (dryRun) return c.json(report, 200);
    return c.json(report, report.version === 1 ? 201 : 200, { ETag: entityTag(report.version) });
  },
);

dashboardRoutes.openapi(
  {
    method: "get",
    path: "/",
    summary: "List dashboards",
    responses: { 200: json("By slug", z.object({ dashboards: z.array(dashboardSchema) })), ...REFUSALS },
  },
  async (c) => c.json({ dashboards: await summarizeAll(c.var.author) }, 200),
);

dashboardRoutes.openapi(
  {
    method: "get",
    path: "/{slug}",
    summary: "Get a dashboard's state",
    request: { params },
    responses: { 200: json("The dashboard", dashboardSchema), ...REFUSALS },
  },
  async (c) => {
    const summary = await summarize(c.var.author, c.req.valid("param").slug);
    return c.json(summary, 200, { ETag: entityTag(summary.version) });
  },
);

dashboardRoutes.openapi(
  {
    method: "delete",
    path: "/{slug}",
    summary: "Delete a dashboard",
    request: { params, headers },
    responses: { 204: { description: "The link no longer opens" }, ...REFUSALS },
  },
  async (c) => {
    await deleteDashboard(c.var.author, c.req.valid("param").slug, parseIfMatch(c.req.valid("header")["if-match"]));
    return c.body(null, 204);
  },
);

dashboardRoutes.openapi(
  {
    method: "get",
    path: "/{slug}/spec",
    summary: "Get the newest spec, byte for byte",
    request: { params },
    responses: { 200: SPEC_CONTENT, ...REFUSALS },
  },
  async (c) => {
    const { text, mediaType, version } = await readSpec(c.var.author, c.req.valid("param").slug);
    return c.newResponse(text, 200, { "Content-Type": `${mediaType}; charset=utf-8`, ETag: entityTag(version) });
  },
);

dashboardRoutes.openapi(
  {
    method: "get",
    path: "/{slug}/file",
    summary: "Get the live version as one HTML file that works offline",
    request: { params, query: fileQuery },
    responses: { 200: { description: "The file", content: { "text/html": { schema: z.string() } } }, ...REFUSALS },
  },
  async (c) => {
    const { slug } = c.req.valid("param");
    const file = await exportFile(c.var.author, slug, c.req.valid("query").include_rows ?? false);
    return c.newResponse(file, 200, { ...PAGE_HEADERS, "Content-Disposition": `attachment; filename="${slug}.html"` });
  },
);

dashboardRoutes.openapi(
  {
    method: "post",
    path: "/{slug}/refresh",
    summary: "Read the source again",
    middleware: jsonBody,
    request: { params, body: json("With force, a run that would be held lands", refreshSchema) },
    responses: { 202: json("The run's id", z.object({ run: z.string() })), ...REFUSALS },
  },
  async (c) => {
    const { force = false } = c.req.valid("json");
    return c.json({ run: await refreshDashboard(c.var.author, c.req.valid("param").slug, force) }, 202);
  },
);

dashboardRoutes.openapi(
  {
    method: "get",
    path: "/{slug}/runs",
    summary: "List recent runs",
    request: { params },
    responses: { 200: json("Newest first", z.object({ runs: z.array(runSchema) })), ...REFUSALS },
  },
  async (c) => c.json({ runs: await listRuns(c.var.author, c.req.valid("param").slug) }, 200),
);

dashboardRoutes.route("/", versionRoutes).route("/", linkRoutes);
