import { createMiddleware } from "hono/factory";
import type { Author, ControlEnv } from "../../shared/control/context.ts";
import { requireScope } from "../../shared/control/scopes.ts";
import { openDatabase } from "../../shared/db/client.ts";
import type { TokenScope } from "../../shared/db/tokens.ts";
import { findTokenBySecret } from "../../shared/db/tokens.ts";
import { refusal } from "../../shared/problems.ts";
import type { ApiEnv } from "./env.ts";

/** All that the narrow scopes may call. Any other route needs `author` or more, with no word from the route. */
const NARROW_CALLS: [call: RegExp, scope: TokenScope][] = [
  [/^POST \/v1\/dashboards\/[^/]+\/refresh$/, "refresh"],
  [/^GET \/v1\/dashboards\/[^/]+\/runs$/, "refresh"],
  [/^POST \/v1\/dashboards\/[^/]+\/viewer-tokens$/, "embed"],
];

export function scopeNeeded({ method, path }: { method: string; path: string }): TokenScope {
  return NARROW_CALLS.find(([call]) => call.test(`${method} ${path}`))?.[1] ?? "author";
}

/** Whose request this is. Refuses a token whose scope does not cover `needs`. */
async function signIn(env: ControlEnv, request: Request, needs: TokenScope): Promise<Author> {
  const secret = /^Bearer +(\S+)$/i.exec(request.headers.get("Authorization") ?? "")?.[1];
  if (!secret) throw refusal(401, "unauthorized", "Send a token, as the header Authorization: Bearer TOKEN.");
  const db = openDatabase(env.DATABASE_URL);
  const token = await findTokenBySecret(db, secret);
  if (!token) throw refusal(401, "unauthorized", "This server does not know that token.");
  const { workspaceId, id: tokenId, scope } = token;
  const author = { env, db, workspaceId, tokenId, scope, origin: new URL(request.url).origin };
  requireScope(author, needs, "This call");
  return author;
}

export const authenticate = createMiddleware<ApiEnv>(async (c, next) => {
  c.set("author", await signIn(c.env, c.req.raw, scopeNeeded(c.req)));
  c.header("Cache-Control", "no-store");
  await next();
});
