import { grantedView } from "../../shared/access/granted-view.ts";
import type { LandedSnapshot } from "../../shared/access/pointer.ts";
import { parsePageQuery } from "../../shared/engine/query-schema.ts";
import { logError } from "../../shared/log/log.ts";
import { narrows, type PageAnswer, type PageQuery } from "../../shared/model/query.ts";
import type { View } from "../../shared/model/view.ts";
import { PAGE_HEADERS } from "../../shared/page/headers.ts";
import type { PageStatus } from "../../shared/page/page-data.ts";
import { readerStatus } from "../../shared/page/reader-status.ts";
import { Refusal } from "../../shared/problems.ts";
import { firstViewDocument, type StoredAnswer } from "../../shared/storage/documents.ts";
import { firstViewQuery } from "../../shared/tiles/queries.ts";
import { findAnswer } from "./answers.ts";
import type { Answer, AnswerSource, CachedPage, Isolate } from "./isolate.ts";
import { buildPage, pageBody } from "./page-body.ts";
import { serverTiming } from "./server-timing.ts";
import { viewOf } from "./stored.ts";
import { type LinkRequest, startVisit, type Visit } from "./visit.ts";

/** A window such as `last 30 days` moves only at midnight, which in every zone is on a quarter of the hour. */
const QUARTER_HOUR_MS = 15 * 60_000;

interface FirstView {
  query: PageQuery;
  answer: PageAnswer;
  source: AnswerSource | "none";
}

export async function pageResponse(isolate: Isolate, request: LinkRequest): Promise<Response> {
  const now = Date.now();
  const visit = await startVisit(isolate, request);
  const { dashboard, revision } = visit.pointer;
  const status = readerStatus(visit.pointer);
  const key = JSON.stringify([dashboard, revision, visit.grant, status, Math.floor(now / QUARTER_HOUR_MS)]);

  const known = isolate.pages.get(key);
  const { page, source } = known ? { page: known, source: "memory" as const } : await render(visit, status, now);
  if (!known && source !== "none") isolate.pages.set(key, page);

  const headers = new Headers(PAGE_HEADERS);
  headers.set("Server-Timing", serverTiming(visit, source, now));
  return new Response(await pageBody(visit, page), { headers });
}

async function render(
  visit: Visit,
  status: PageStatus,
  now: number,
): Promise<{ page: CachedPage; source: FirstView["source"] }> {
  const [view, stored] = await Promise.all([readersView(visit), storedFirstView(visit)]);
  const { live } = visit.pointer;
  const first = live ? await answerFirstView(visit, live, firstViewQuery(view, new Date(now)), stored) : undefined;
  const firstView = first && { query: first.query, answer: first.answer };
  return { page: await buildPage(visit, { view, status, firstView }), source: first?.source ?? "none" };
}

/** The page carries its view, so that holds no more than this reader may know. */
async function readersView(visit: Visit): Promise<View> {
  const view = await viewOf(visit);
  const { live } = visit.pointer;
  if (!live) return { ...view, datasets: [], tiles: [] };
  if (!narrows(visit.grant)) return view;
  return grantedView(view, visit.grant, async (queries) => {
    const { answer } = await findAnswer(visit, { snapshot: live, query: parsePageQuery({ queries }) });
    return decode(answer).results;
  });
}

/** Only a head start, so the page does without it if it can't be read. */
async function storedFirstView({ bucket, pointer, grant }: Visit): Promise<StoredAnswer | undefined> {
  const { dashboard, live } = pointer;
  if (!live || narrows(grant)) return undefined;
  const found = await firstViewDocument(bucket, dashboard, live.id)
    .find()
    .catch((error) => logError("first_view_failed", error, { dashboard }));
  return found?.value;
}

function decode({ body }: Answer): PageAnswer {
  return JSON.parse(new TextDecoder().decode(body));
}

/** Undefined if it can't be answered now. The page is still served, and asks for itself. */
async function answerFirstView(
  visit: Visit,
  snapshot: LandedSnapshot,
  query: PageQuery,
  stored: StoredAnswer | undefined,
): Promise<FirstView | undefined> {
  if (query.queries.length === 0) {
    return {
      query,
      answer: { snapshot: snapshot.id, refreshed_at: snapshot.refreshedAt, results: [] },
      source: "engine",
    };
  }
  try {
    const question = { snapshot, query: parsePageQuery(query), stored };
    const { answer, source } = await findAnswer(visit, question);
    return { query, answer: decode(answer), source };
  } catch (error) {
    if (!(error instanceof Refusal)) logError("first_view_failed", error, { dashboard: visit.pointer.dashboard });
    return undefined;
  }
}
