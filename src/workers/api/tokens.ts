import { z } from "@hono/zod-openapi";
import { TOKEN_SCOPES } from "../../shared/control/scopes.ts";
import type { TokenSummary } from "../../shared/operations/summaries.ts";
import { createToken, listTokens, revokeToken } from "../../shared/operations/tokens.ts";
import { jsonBody } from "./bodies.ts";
import { createRoutes, json, REFUSALS } from "./routing.ts";

export const nameSchema = z
  .string()
  .trim()
  .min(1)
  .max(100)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "A name holds no control characters.");

const scopeSchema = z.enum(TOKEN_SCOPES);

const tokenSchema = z
  .object({ id: z.string(), name: z.string(), scope: scopeSchema, created_at: z.iso.datetime(), current: z.boolean() })
  .meta({ id: "Token" }) satisfies z.ZodType<TokenSummary>;

export const tokenRoutes = createRoutes();

tokenRoutes.openapi(
  {
    method: "post",
    path: "/",
    summary: "Make a token for this workspace",
    middleware: jsonBody,
    request: {
      body: json(
        "The scope is author unless it is given, and never wider than the caller's",
        z.strictObject({ name: nameSchema, scope: scopeSchema.optional() }),
      ),
    },
    responses: { 201: json("The token, shown only now", tokenSchema.extend({ token: z.string() })), ...REFUSALS },
  },
  async (c) => {
    const { name, scope = "author" } = c.req.valid("json");
    return c.json(await createToken(c.var.author, name, scope), 201);
  },
);

tokenRoutes.openapi(
  {
    method: "get",
    path: "/",
    summary: "List this workspace's tokens",
    responses: { 200: json("Oldest first", z.object({ tokens: z.array(tokenSchema) })), ...REFUSALS },
  },
  async (c) => c.json({ tokens: await listTokens(c.var.author) }, 200),
);

tokenRoutes.openapi(
  {
    method: "delete",
    path: "/{id}",
    summary: "Revoke a token",
    request: { params: z.object({ id: z.string() }) },
    responses: { 204: { description: "Its next call is refused" }, ...REFUSALS },
  },
  async (c) => {
    await revokeToken(c.var.author, c.req.valid("param").id);
    return c.body(null, 204);
  },
);
