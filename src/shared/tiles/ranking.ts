import { html } from "hono/html";
import type { Result } from "../engine/query.ts";
import { NO_FIGURE } from "./format.ts";
import type { Html } from "./tile.ts";

export function isUnavailable(result: Result, measure: string): boolean {
  return result.unavailable?.some((each) => each.measure === measure) ?? false;
}

/** Whether a result that was sorted by a measure lacked figures to sort by. Other takes no part in the ranking. */
export function isUnranked(result: Result, measure: string): boolean {
  if (!isUnavailable(result, measure)) return false;
  const onlyOther = result.other?.[measure] === null && result.rows.every((row) => (row[measure] ?? null) !== null);
  return !onlyOther;
}

/** Stands for a cut list that could not be ranked. Under a title such as "Top 10", any ten would pass for those. */
export function noRanking(label: string): Html {
  return html`<p class="empty"><b>${NO_FIGURE}</b> No ranking by ${label} can be shown.</p>`;
}

export function unrankedNote(label: string): string {
  return `Not ranked by ${label}.`;
}
