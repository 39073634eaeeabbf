import { html } from "hono/html";
import type { DatasetView, View } from "../model/view.ts";
import type { Html } from "../tiles/tile.ts";

export const EXPLORE_ID = "explore";

/** The datasets whose records are in the page, for readers to query. */
export function explorable(view: View): DatasetView[] {
  return view.datasets.filter(({ inFile, exposesRecords }) => inFile && exposesRecords);
}

/** The closed panel. At a link, the script fills it when it is opened. */
export function explorePanel(view: View, standalone: boolean): Html | false {
  const words = standalone
    ? "This panel needs the dashboard's link. Its SQL engine is too large to travel in this file."
    : "Loading…";
  return (
    explorable(view).length > 0 &&
    html`<details id="${EXPLORE_ID}"><summary>Explore with SQL</summary><div class="panel"><p class="note" role="status">${words}</p></div></details>`
  );
}
