import type { PageAnswer, PageQuery } from "../shared/model/query.ts";
import type { PageData, PageStatus } from "../shared/page/page-data.ts";
import { sleep } from "../shared/sleep.ts";
import { readPageData } from "./dom.ts";
import { isRefusal, refusalOf } from "./refusals.ts";

const TIMEOUT_MS = 60_000;
const BUSY_ATTEMPTS = 3;

export type VersionedAnswer = PageAnswer & Pick<PageStatus, "version">;

export type Closure = "expired" | "gone";

/** Whether one query may have failed a whole request, so that the others are worth asking apart. */
export function blamesAQuery(error: unknown): boolean {
  return isRefusal(error, 400, 413, 500);
}

/** Why this address no longer opens the dashboard, if that is what the error says. */
export function closureOf(error: unknown): Closure | undefined {
  if (!isRefusal(error, 401, 403, 404)) return undefined;
  return error.code === "expired" ? "expired" : "gone";
}

/** One of the routes under this page's link. */
export function address(route: string): string {
  return location.pathname.replace(/\/$/, "") + route;
}

/** Throws a `Refusal` unless it succeeds. A busy server is asked again. */
async function call(route: string, init: RequestInit): Promise<Response> {
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(address(route), init);
    if (response.ok) return response;
    if (response.status !== 429 || attempt === BUSY_ATTEMPTS) throw await refusalOf(response);
    await sleep((Number(response.headers.get("Retry-After")) || attempt) * 1000);
  }
}

function get(route: string): Promise<Response> {
  return call(route, { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
}

/** The body goes as plain text: the page's origin is opaque, and a JSON content type would cost a preflight. */
export function post(route: string, body: object, signal?: AbortSignal): Promise<Response> {
  return call(route, { method: "POST", body: JSON.stringify(body), signal });
}

export async function fetchStatus(): Promise<PageStatus> {
  return (await get("/status")).json();
}

/** What the page would be rendered from now, with the live snapshot's island. */
export async function fetchPageData(): Promise<PageData> {
  return readPageData(new DOMParser().parseFromString(await (await get("")).text(), "text/html"));
}

export async function fetchAnswer(query: PageQuery, signal: AbortSignal): Promise<VersionedAnswer> {
  return (await post("/query", query, AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]))).json();
}
