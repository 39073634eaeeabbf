import { z } from "@hono/zod-openapi";
import { deleteConnection, listConnections, SELF } from "../../shared/db/connections.ts";
import { refusal } from "../../shared/problems.ts";
import { changeConnection, createConnection, requireConnection } from "../../shared/publish/connections.ts";
import { jsonBody } from "./bodies.ts";
import { createRoutes, json, REFUSALS } from "./routing.ts";

const RESERVED_NAMES = [SELF, "uploads"];

const newConnectionSchema = z.strictObject({
  name: z
    .string()
    .regex(/^[A-Za-z0-9][\w-]{0,63}$/, "Use up to 64 letters, digits, - and _, starting with a letter or digit")
    .refine((name) => !RESERVED_NAMES.includes(name.toLowerCase()), `${RESERVED_NAMES.join(" and ")} are reserved`)
    .refine((name) => !z.guid().safeParse(name).success, "A name can't have the form of an id"),
  type: z.literal("postgres", 'The only type so far is "postgres"'),
  url: z.string().meta({ example: "postgres://USER:PASSWORD@HOST:5432/DATABASE" }),
  delivery: z.enum(["served", "in-file"]).describe("`in-file` puts data in the page, in the four modes").optional(),
});

const changeSchema = newConnectionSchema.partial({ name: true, type: true });

const connectionSchema = z
  .object({ id: z.string(), name: z.string(), type: z.string(), delivery: z.string() })
  .meta({ id: "Connection" });

const params = z.object({ name: z.string().describe("The connection's name or id") });

export const connectionRoutes = createRoutes();

connectionRoutes.openapi(
  {
    method: "post",
    path: "/",
    summary: "Add a connection",
    middleware: jsonBody,
    request: { body: { ...json("Where to connect", newConnectionSchema), required: true } },
    responses: { 201: json("Islet has connected", connectionSchema), ...REFUSALS },
  },
  async (c) => {
    const { name, ...settings } = c.req.valid("json");
    return c.json(await createConnection(c.var.author, name, settings), 201);
  },
);

connectionRoutes.openapi(
  {
    method: "get",
    path: "/",
    summary: "List connections",
    responses: { 200: json("By name", z.object({ connections: z.array(connectionSchema) })), ...REFUSALS },
  },
  async (c) => c.json({ connections: await listConnections(c.var.author.db, c.var.author.workspaceId) }, 200),
);

connectionRoutes.openapi(
  {
    method: "put",
    path: "/{name}",
    summary: "Replace a connection's credentials, and refresh its dashboards",
    middleware: jsonBody,
    request: { params, body: { ...json("Where to connect", changeSchema), required: true } },
    responses: { 200: json("Islet has connected", connectionSchema), ...REFUSALS },
  },
  async (c) => {
    const connection = await requireConnection(c.var.author, c.req.valid("param").name);
    const { name = connection.name, ...settings } = c.req.valid("json");
    if (name !== connection.name) {
      throw refusal(400, "bad_request", "A connection can't be renamed, since specs name it.", "/name");
    }
    await changeConnection(c.var.author, connection, settings);
    return c.json(connection, 200);
  },
);

connectionRoutes.openapi(
  {
    method: "delete",
    path: "/{name}",
    summary: "Remove a connection that no dashboard reads",
    request: { params },
    responses: { 204: { description: "Removed" }, ...REFUSALS },
  },
  async (c) => {
    await deleteConnection(c.var.author.db, await requireConnection(c.var.author, c.req.valid("param").name));
    return c.body(null, 204);
  },
);
