import { z } from "@hono/zod-openapi";
import { listConnections, SELF } from "../../shared/db/connections.ts";
import { UPLOADS } from "../../shared/db/upload-logins.ts";
import {
  changeConnection,
  connectionSchema,
  createConnection,
  removeConnection,
  requireOwnConnection,
} from "../../shared/operations/connections.ts";
import { refusal } from "../../shared/problems.ts";
import { type SourceSettings, sourceSettings } from "../../shared/sources/settings.ts";
import { jsonBody } from "./bodies.ts";
import { createRoutes, json, malformed, REFUSALS } from "./routing.ts";

const RESERVED_NAMES = [SELF, UPLOADS];

const commonFields = {
  name: z
    .string()
    .regex(/^[A-Za-z0-9][\w-]{0,63}$/, "Use up to 64 letters, digits, - and _, starting with a letter or digit")
    .refine((name) => !RESERVED_NAMES.includes(name.toLowerCase()), `${RESERVED_NAMES.join(" and ")} are reserved`)
    .refine((name) => !z.guid().safeParse(name).success, "A name can't have the form of an id"),
  delivery: z.enum(["served", "in-file"]).describe("`in-file` puts data in the page, in the four modes").optional(),
};

/** The other fields depend on `type`, which a change may leave out, so `settingsOf` checks them. */
const newConnectionSchema = z.looseObject(commonFields).meta({
  oneOf: sourceSettings.options.map((kind) => {
    const { properties, required } = z.toJSONSchema(kind, { io: "input" });
    return { title: kind.shape.type.value, properties, required };
  }),
});

const changeSchema = z.looseObject(commonFields).partial().describe("All of the type's settings, as when it was added");

const shownSchema = z
  .object({ id: z.string(), name: z.string(), type: z.string(), delivery: z.string() })
  .meta({ id: "Connection" });

const columnSchema = z.object({
  name: z.string(),
  type: z.string().describe("The source's own name for it"),
  carried_as: z.string().nullable().describe("Islet's type. With null, the SQL must cast the column"),
});

const tablesSchema = z.object({
  tables: z.array(z.object({ name: z.string().describe("As SQL names it"), columns: z.array(columnSchema) })),
  truncated: z.boolean().describe("There may be more: narrow the list with `table` or `search`"),
});

const params = z.object({ name: z.string().describe("The connection's name or id") });

export const tableFilterSchema = z.object({
  table: z.string().max(1000).describe("A table's name, with or without its schema").optional(),
  search: z.string().max(1000).describe("Any part of `schema.table`").optional(),
});

function settingsOf(fields: object): SourceSettings {
  const { data, error } = sourceSettings.safeParse(fields);
  if (data) return data;
  throw malformed("The connection's settings are malformed.", error);
}

export const connectionRoutes = createRoutes();

connectionRoutes.openapi(
  {
    method: "post",
    path: "/",
    summary: "Add a connection",
    middleware: jsonBody,
    request: { body: { ...json("Where to connect", newConnectionSchema), required: true } },
    responses: { 201: json("Islet has connected", shownSchema), ...REFUSALS },
  },
  async (c) => {
    const { name, delivery, ...fields } = c.req.valid("json");
    return c.json(await createConnection(c.var.author, name, { ...settingsOf(fields), delivery }), 201);
  },
);

connectionRoutes.openapi(
  {
    method: "get",
    path: "/",
    summary: "List connections",
    responses: { 200: json("By name", z.object({ connections: z.array(shownSchema) })), ...REFUSALS },
  },
  async (c) => c.json({ connections: await listConnections(c.var.author.db, c.var.author.workspaceId) }, 200),
);

connectionRoutes.openapi(
  {
    method: "get",
    path: "/{name}/schema",
    summary: "List the tables and columns that a connection may read",
    request: { params, query: tableFilterSchema },
    responses: { 200: json("Up to 200 tables, by name", tablesSchema), ...REFUSALS },
  },
  async (c) => {
    const found = await connectionSchema(c.var.author, c.req.valid("param").name, c.req.valid("query"));
    const tables = found.tables.map(({ name, columns }) => ({
      name,
      columns: columns.map((column) => ({ name: column.name, type: column.typeName, carried_as: column.type })),
    }));
    return c.json({ tables, truncated: found.truncated }, 200);
  },
);

connectionRoutes.openapi(
  {
    method: "put",
    path: "/{name}",
    summary: "Replace a connection's credentials, and refresh its dashboards",
    middleware: jsonBody,
    request: { params, body: { ...json("Where to connect", changeSchema), required: true } },
    responses: { 200: json("Islet has connected", shownSchema), ...REFUSALS },
  },
  async (c) => {
    const connection = await requireOwnConnection(c.var.author, c.req.valid("param").name);
    const { name = connection.name, delivery, ...fields } = c.req.valid("json");
    if (name !== connection.name) {
      throw refusal(400, "bad_request", "A connection can't be renamed, since specs name it.", "/name");
    }
    await changeConnection(c.var.author, connection, { ...settingsOf({ type: connection.type, ...fields }), delivery });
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
    await removeConnection(c.var.author, c.req.valid("param").name);
    return c.body(null, 204);
  },
);
