import type { MiddlewareHandler } from "hono";
import type { SpecText } from "../../shared/db/dashboards.ts";
import { readBody, readJsonText } from "../../shared/http/body.ts";
import { refusal } from "../../shared/problems.ts";
import { decodeExactly, MAX_SPEC_BYTES } from "../../shared/spec/text.ts";

const MAX_JSON_BYTES = 16 * 2 ** 10;

/** Reads the body as JSON whatever it is labelled, as `curl -d` needs, and an empty one as `{}`. */
export function jsonBodyUpTo(maxBytes: number): MiddlewareHandler {
  return async (c, next) => {
    const body = (await readJsonText(c.req.raw, maxBytes)) || "{}";
    const headers = new Headers(c.req.raw.headers);
    headers.set("Content-Type", "application/json");
    c.req.raw = new Request(c.req.url, { method: c.req.method, headers, body });
    await next();
  };
}

export const jsonBody = jsonBodyUpTo(MAX_JSON_BYTES);

export async function readSpecText(request: Request): Promise<SpecText> {
  const text = decodeExactly(await readBody(request, MAX_SPEC_BYTES));
  if (text === undefined || text.includes("\0")) {
    throw refusal(400, "bad_request", "The spec is not UTF-8 text. Save it as UTF-8.");
  }
  const isJson = /[/+]json\b/i.test(request.headers.get("Content-Type") ?? "");
  return { text, mediaType: isJson ? "application/json" : "application/yaml" };
}
