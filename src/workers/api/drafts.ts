import { z } from "@hono/zod-openapi";
import { draftSchema } from "../../shared/draft/answer.ts";
import { draftSpec } from "../../shared/operations/draft.ts";
import { jsonBody } from "./bodies.ts";
import { createRoutes, json, REFUSALS } from "./routing.ts";

const requestSchema = z.strictObject({
  connection: z.string().min(1).max(200).describe("`self`, `uploads`, or a connection's name or id"),
  table: z.string().min(1).max(1000).describe("A table or view, with or without its schema"),
});

export const draftRoutes = createRoutes();

draftRoutes.openapi(
  {
    method: "post",
    path: "/",
    summary: "Write a first spec for a table, and save nothing",
    middleware: jsonBody,
    request: { body: { ...json("The table", requestSchema), required: true } },
    responses: { 200: json("The spec", draftSchema), ...REFUSALS },
  },
  async (c) => c.json(await draftSpec(c.var.author, c.req.valid("json")), 200),
);
