import { parsePageQuery } from "../../shared/engine/query-schema.ts";
import { findAnswer } from "./answers.ts";
import type { Isolate } from "./isolate.ts";
import { parseQueryJson } from "./query-json.ts";
import { serverTiming } from "./server-timing.ts";
import { chooseSnapshot, type LinkRequest, startVisit } from "./visit.ts";

/** With the time for which a pointer is reused, this makes the 5 s in which a replaced link stops. Then the ETag serves. */
const LINK_CACHE_CONTROL = "private, max-age=1";
/** A token may expire at any moment, so a browser asks each time. */
const TOKEN_CACHE_CONTROL = "private, no-cache";

/** Answers the query in `text`, which came from `http`'s body or address. */
export function queryResponse(isolate: Isolate, request: LinkRequest, http: Request, text: string): Promise<Response> {
  return isolate.queries.hold(text, () => respond(isolate, request, http, text));
}

async function respond(isolate: Isolate, request: LinkRequest, http: Request, text: string): Promise<Response> {
  const startedAt = Date.now();
  const query = parsePageQuery(parseQueryJson(text));
  const visit = await startVisit(isolate, request, { pinned: query.snapshot });
  const snapshot = chooseSnapshot(visit.pointer, query.snapshot);
  const { answer, source } = await findAnswer(visit, { snapshot, query });

  const headers = { "Content-Type": "application/json", "Server-Timing": serverTiming(visit, source, startedAt) };
  if (http.method === "POST" || query.snapshot === undefined) {
    return new Response(answer.body, { headers: { ...headers, "Cache-Control": "no-store" } });
  }
  const ETag = `"${answer.tag}"`;
  const unchanged = http.headers.get("If-None-Match")?.includes(ETag);
  return new Response(unchanged ? null : answer.body, {
    status: unchanged ? 304 : 200,
    headers: { ...headers, "Cache-Control": visit.byToken ? TOKEN_CACHE_CONTROL : LINK_CACHE_CONTROL, ETag },
  });
}
