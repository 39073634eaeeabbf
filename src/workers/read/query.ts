import { parsePageQuery } from "../../shared/engine/query-schema.ts";
import { refusal } from "../../shared/problems.ts";
import type { LandedSnapshot, Pointer } from "../../shared/storage/pointer.ts";
import { snapshotGone } from "../../shared/storage/r2-files.ts";
import { findAnswer } from "./answers.ts";
import type { Isolate } from "./isolate.ts";
import { parseQueryJson } from "./query-json.ts";
import { serverTiming } from "./server-timing.ts";
import { type LinkRequest, startVisit } from "./visit.ts";

/** Short, since a new version can change what a measure means while the snapshot stays. After it the ETag serves. */
const PINNED_CACHE_CONTROL = "private, max-age=5";

/** Answers the query in `text`, which came from `http`'s body or address. */
export async function queryResponse(
  isolate: Isolate,
  request: LinkRequest,
  http: Request,
  text: string | undefined,
): Promise<Response> {
  const startedAt = Date.now();
  const query = parsePageQuery(parseQueryJson(text));
  const visit = await startVisit(isolate, request, query.snapshot);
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
    headers: { ...headers, "Cache-Control": PINNED_CACHE_CONTROL, ETag },
  });
}

function chooseSnapshot({ live, earlier }: Pointer, pinned: string | undefined): LandedSnapshot {
  if (!live) throw refusal(409, "updating", "This dashboard has no data yet.");
  if (pinned === undefined || pinned === live.id) return live;
  const snapshot = earlier.find(({ id }) => id === pinned);
  if (!snapshot) throw snapshotGone();
  return snapshot;
}
