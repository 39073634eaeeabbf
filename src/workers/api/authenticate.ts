import { createMiddleware } from "hono/factory";
import type { TokenScope } from "../../shared/db/tokens.ts";
import { signIn } from "../../shared/operations/tokens.ts";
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

export const authenticate = createMiddleware<ApiEnv>(async (c, next) => {
  c.set("author", await signIn(c.env, c.req.raw, scopeNeeded(c.req)));
  c.header("Cache-Control", "no-store");
  await next();
});
