import { html } from "hono/html";
import type { DatasetView, MeasureView } from "../model/view.ts";
import { NO_FIGURE } from "./format.ts";
import type { Html } from "./tile.ts";

/** The measure that a query is sorted by, if it is. */
export function rankingMeasure(sort: string | undefined, dataset: DatasetView): MeasureView | undefined {
  return dataset.measures.find(({ key }) => key === sort?.split(":")[0]);
}

/** Stands for a cut list that could not be ranked. Under a title such as "Top 10", any ten would pass for those. */
export function noRanking(label: string): Html {
  return html`<p class="empty"><b>${NO_FIGURE}</b> No ranking by ${label} can be shown.</p>`;
}

export function unrankedNote(label: string): string {
  return `Not ranked by ${label}.`;
}
