import { z } from "@hono/zod-openapi";
import { listedUploadSchema, uploadedSchema } from "../../shared/uploads/answers.ts";
import { MEDIA_TYPES } from "../../shared/uploads/read/format.ts";
import { deleteUpload, listUploads, putUpload } from "../../shared/uploads/uploads.ts";
import { createRoutes, json, REFUSALS } from "./routing.ts";

const params = z.object({ table: z.string().describe("The name by which SQL on the connection `uploads` reads it") });

const query = z.strictObject({
  sheet: z.string().describe("A workbook's sheet, or the key of a JSON object's array").optional(),
  header_row: z
    .string()
    .regex(/^\d{1,7}$/, "Give a row's number, counted from 1, or 0 for no header")
    .describe("The row that names the columns, counted from 1; 0 for none")
    .transform(Number)
    .optional(),
  columns: z.string().describe("Such as `D:F`: the columns that hold the table").optional(),
  locale: z.string().describe("Such as `de-DE`: settles the decimal mark and the order of day and month").optional(),
  encoding: z.string().describe("Such as `windows-1252`").optional(),
  totals: z.enum(["keep", "drop"]).describe("For rows that may be totals or data").optional(),
});

const headers = z.object({ "if-none-match": z.literal("*").describe("Makes a new table, or is a 412").optional() });

const FILE = { schema: { type: "string", format: "binary" } } as const;

export const uploadRoutes = createRoutes();

uploadRoutes.openapi(
  {
    method: "put",
    path: "/{table}",
    summary: "Make or replace a table from a file, and refresh the dashboards that read it",
    request: { params, query, headers },
    // Described here and not in `request`, so that the body reaches the handler unread.
    requestBody: {
      required: true,
      content: Object.fromEntries(Object.values(MEDIA_TYPES).map((type) => [type, FILE])),
    },
    responses: { 200: json("Replaced", uploadedSchema), 201: json("New", uploadedSchema), ...REFUSALS },
  },
  async (c) => {
    const length = c.req.header("Content-Length");
    const upload = putUpload(c.var.author, c.req.valid("param").table, {
      body: c.req.raw.body,
      size: length === undefined ? undefined : Number(length),
      mediaType: c.req.header("Content-Type") ?? "",
      options: c.req.valid("query"),
      mustBeNew: c.req.valid("header")["if-none-match"] === "*",
    });
    // If the sender goes, the upload still gives back its slot and its spool.
    c.executionCtx.waitUntil(upload.catch(() => {}));
    const { uploaded, isNew } = await upload;
    return c.json(uploaded, isNew ? 201 : 200);
  },
);

uploadRoutes.openapi(
  {
    method: "get",
    path: "/",
    summary: "List uploaded tables",
    responses: { 200: json("By name", z.object({ uploads: z.array(listedUploadSchema) })), ...REFUSALS },
  },
  async (c) => c.json({ uploads: await listUploads(c.var.author) }, 200),
);

uploadRoutes.openapi(
  {
    method: "delete",
    path: "/{table}",
    summary: "Remove an uploaded table that no dashboard reads",
    request: { params },
    responses: { 204: { description: "Removed" }, ...REFUSALS },
  },
  async (c) => {
    await deleteUpload(c.var.author, c.req.valid("param").table);
    return c.body(null, 204);
  },
);
