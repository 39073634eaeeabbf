import type { View } from "../compile/view.ts";
import type { PageAnswer, PageQuery } from "../engine/query.ts";

/** The body of a `/status` answer. */
export interface PageStatus {
  state: "updating" | "ready" | "failed";
  snapshot: string | null;
  refreshed_at: string | null;
  stale: boolean;
  /** Of the view that is live. A page reloads when it changes. */
  version?: number | null;
}

/** What a page is rendered from. It is embedded too, for the script to carry on from. */
export interface PageData {
  view: View;
  status: PageStatus;
  firstView?: { query: PageQuery; answer: PageAnswer };
}

export const PAGE_DATA_ID = "page-data";
