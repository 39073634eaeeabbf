import type { PageAnswer, PageQuery } from "../shared/model/query.ts";
import type { PageData, PageStatus } from "../shared/page/page-data.ts";
import { readPageData } from "./dom.ts";

const TIMEOUT_MS = 60_000;
const BUSY_ATTEMPTS = 3;

export type VersionedAnswer = PageAnswer & Pick<PageStatus, "version">;

export type Closure = "expired" | "gone";

export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code?: string,
  ) {
    super(`The server answered ${status}`);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof HttpError && statuses.includes(error.status);
}

/** Whether one query may have failed a whole request, so that the others are worth asking apart. */
export function blamesAQuery(error: unknown): boolean {
  return hasStatus(error, 400, 413, 500);
}

/** Why this address no longer opens the dashboard, if that is what the error says. */
export function closureOf(error: unknown): Closure | undefined {
  if (!hasStatus(error, 401, 403, 404)) return undefined;
  return (error as HttpError).code === "expired" ? "expired" : "gone";
}

/** One of the routes under this page's link. */
export function address(route: string): string {
  return location.pathname.replace(/\/$/, "") + route;
}

async function call(route: string, init: RequestInit, signal?: AbortSignal): Promise<Response> {
  const deadline = AbortSignal.timeout(TIMEOUT_MS);
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(address(route), {
      ...init,
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    if (response.ok) return response;
    if (response.status !== 429 || attempt === BUSY_ATTEMPTS) {
      const problem = await response.json().catch(() => undefined);
      throw new HttpError(response.status, problem?.code);
    }
    const seconds = Number(response.headers.get("Retry-After")) || attempt;
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  }
}

export async function fetchStatus(): Promise<PageStatus> {
  return (await call("/status", { cache: "no-store" })).json();
}

/** What the page would be rendered from now, with the live snapshot's island. */
export async function fetchPageData(): Promise<PageData> {
  const page = await (await call("", { cache: "no-store" })).text();
  return readPageData(new DOMParser().parseFromString(page, "text/html"));
}

/** The body goes as plain text: the page's origin is opaque, and a JSON content type would cost a preflight. */
export async function fetchAnswer(query: PageQuery, signal: AbortSignal): Promise<VersionedAnswer> {
  return (await call("/query", { method: "POST", body: JSON.stringify(query) }, signal)).json();
}
