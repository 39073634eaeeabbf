import { createMiddleware } from "hono/factory";
import { openDatabase } from "../../shared/db/client.ts";
import { workspaceOfToken } from "../../shared/db/tokens.ts";
import { refusal } from "../../shared/problems.ts";
import type { ApiEnv } from "./env.ts";

export const authenticate = createMiddleware<ApiEnv>(async (c, next) => {
  const token = /^Bearer +(\S+)$/i.exec(c.req.header("Authorization") ?? "")?.[1];
  if (!token) throw refusal(401, "unauthorized", "Send a token, as the header Authorization: Bearer TOKEN.");
  const db = openDatabase(c.env.DATABASE_URL);
  const workspaceId = await workspaceOfToken(db, token);
  if (!workspaceId) throw refusal(401, "unauthorized", "This server does not know that token.");
  c.set("author", { env: c.env, db, workspaceId, origin: new URL(c.req.url).origin });
  c.header("Cache-Control", "no-store");
  await next();
});
