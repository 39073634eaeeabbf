import type { PageAnswer, PageQuery } from "../model/query.ts";
import type { PassedCheck, View } from "../model/view.ts";

/** The body of a `/status` answer. */
export interface PageStatus {
  state: "updating" | "ready" | "failed";
  snapshot: string | null;
  refreshed_at: string | null;
  stale: boolean;
  /** Of the view that is live. A page reloads when it changes. */
  version?: number | null;
  /** Those that the live snapshot passed. */
  checks?: PassedCheck[];
}

/** What a page is rendered from. It is embedded too, for the script to carry on from. */
export interface PageData {
  view: View;
  status: PageStatus;
  firstView?: { query: PageQuery; answer: PageAnswer };
  /** The in-file tables of `status.snapshot`, from `packIsland`. */
  island?: string;
  /** Makes it a file that asks nothing of a server. Whoever is handed the file is not handed the link. */
  standalone?: { script: string; link?: never };
}

export const PAGE_DATA_ID = "page-data";
