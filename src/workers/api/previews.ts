import { deletePreview, publishPreview, summarizePreview } from "../../shared/operations/previews.ts";
import { reportSchema } from "../../shared/publish/report.ts";
import { readSpecText } from "./bodies.ts";
import { dashboardSchema, slugParams as params, SPEC_CONTENT } from "./dashboard-schemas.ts";
import { createRoutes, json, REFUSALS } from "./routing.ts";

export const previewRoutes = createRoutes();

previewRoutes.openapi(
  {
    method: "put",
    path: "/{slug}",
    summary: "Show a spec at an address of its own, and leave the dashboard alone",
    request: { params, body: { ...SPEC_CONTENT, required: true } },
    responses: { 200: json("Replaced", reportSchema), 201: json("New", reportSchema), ...REFUSALS },
  },
  async (c) => {
    const report = await publishPreview(c.var.author, c.req.valid("param").slug, await readSpecText(c.req.raw));
    return c.json(report, report.version === 1 ? 201 : 200);
  },
);

previewRoutes.openapi(
  {
    method: "get",
    path: "/{slug}",
    summary: "Get a preview's state, and an address that opens it now",
    request: { params },
    responses: { 200: json("The preview", dashboardSchema), ...REFUSALS },
  },
  async (c) => c.json(await summarizePreview(c.var.author, c.req.valid("param").slug), 200),
);

previewRoutes.openapi(
  {
    method: "delete",
    path: "/{slug}",
    summary: "Remove a preview",
    request: { params },
    responses: { 204: { description: "Its address no longer opens" }, ...REFUSALS },
  },
  async (c) => {
    await deletePreview(c.var.author, c.req.valid("param").slug);
    return c.body(null, 204);
  },
);
