import type { Grant, PageQuery } from "../model/query.ts";

/** All that an answer depends on, so nothing kept under this key is ever invalidated. `query` must be normalised. */
export function answerKey(snapshot: string, revision: number, grant: Grant, query: PageQuery): string {
  return JSON.stringify([snapshot, revision, grant, query.filters, query.queries]);
}
