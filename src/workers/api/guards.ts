import type { MiddlewareHandler } from "hono";
import { LRUCache } from "lru-cache";
import type { Author } from "../../shared/control/context.ts";
import { Bars, spend } from "../../shared/http/rates.ts";
import { REQUEST_ID_HEADER, requestLog } from "../../shared/http/request-log.ts";
import { sha256 } from "../../shared/secrets.ts";
import { scopeNeeded } from "./authenticate.ts";

interface GuardEnv {
  Bindings: Record<"AUTHOR_CALLS" | "AUTHOR_WRITES" | "FAILED_SIGN_INS", RateLimit>;
  Variables: { author: Author };
}

/** Making a viewer token stores nothing, and may happen for each page that a customer opens. */
function isWrite({ method, path }: { method: string; path: string }): boolean {
  return method !== "GET" && method !== "HEAD" && scopeNeeded({ method, path }) !== "embed";
}

/** The id comes from the read Worker, the only way in. What a flood would repeat gets no line. */
export const logRequest = requestLog({
  idOf: (c) => c.req.header(REQUEST_ID_HEADER) ?? crypto.randomUUID(),
  isNotable: (c) => isWrite(c.req) && c.get("author") !== undefined && c.res.status !== 429,
});

/**
 * Goes before `authenticate`, so that a barred address costs no query. Tokens that have worked still pass, or one
 * script with a revoked token would lock out its whole office.
 */
export function limitSignIns(): MiddlewareHandler<GuardEnv> {
  const bars = new Bars("FAILED_SIGN_INS");
  const worked = new LRUCache<string, true>({ max: 5000 });
  return async (c, next) => {
    const hash = await sha256(c.req.header("Authorization") ?? "");
    if (!worked.get(hash)) bars.refuseIfBarred(c.req.raw);
    // A route may put another request in its place.
    const request = c.req.raw;
    await next();
    if (c.res.status === 401) {
      worked.delete(hash);
      await bars.count(c.env, request);
    } else if (c.var.author) {
      worked.set(hash, true);
    }
  };
}

/** Goes after `authenticate`. */
export const limitAuthor: MiddlewareHandler<GuardEnv> = async (c, next) => {
  const { workspaceId } = c.var.author;
  await spend(c.env, "AUTHOR_CALLS", workspaceId);
  if (isWrite(c.req)) await spend(c.env, "AUTHOR_WRITES", workspaceId);
  await next();
};
