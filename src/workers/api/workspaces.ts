import { z } from "@hono/zod-openapi";
import { recover } from "../../shared/operations/recover.ts";
import { createWorkspace, listWorkspaces } from "../../shared/operations/workspaces.ts";
import { jsonBody } from "./bodies.ts";
import { createRoutes, json, REFUSALS } from "./routing.ts";
import { nameSchema } from "./tokens.ts";

const workspaceSchema = z.object({ id: z.string(), name: z.string() });

export const workspaceRoutes = createRoutes();

workspaceRoutes.openapi(
  {
    method: "post",
    path: "/",
    summary: "Make a workspace (admin)",
    middleware: jsonBody,
    request: { body: json("Its name", z.strictObject({ name: nameSchema })) },
    responses: {
      201: json("With its first token, shown only now", workspaceSchema.extend({ token: z.string() })),
      ...REFUSALS,
    },
  },
  async (c) => c.json(await createWorkspace(c.var.author, c.req.valid("json").name), 201),
);

workspaceRoutes.openapi(
  {
    method: "get",
    path: "/",
    summary: "List workspaces (admin)",
    responses: {
      200: json(
        "Oldest first",
        z.object({ workspaces: z.array(workspaceSchema.extend({ created_at: z.iso.datetime() })) }),
      ),
      ...REFUSALS,
    },
  },
  async (c) => c.json({ workspaces: await listWorkspaces(c.var.author) }, 200),
);

workspaceRoutes.openapi(
  {
    method: "post",
    path: "/recover",
    summary: "After a restore, make every workspace's dashboards follow the database, and take down the rest (admin)",
    middleware: jsonBody,
    request: {
      body: json("The last answer's `next`, if any", z.strictObject({ after: z.uuid().optional() })),
    },
    responses: {
      200: json(
        "What this call did. Call again until `next` is null",
        z.object({ recovered: z.int(), revived: z.array(z.string()), removed: z.int(), next: z.string().nullable() }),
      ),
      ...REFUSALS,
    },
  },
  async (c) => c.json(await recover(c.var.author, c.req.valid("json").after ?? ""), 200),
);
