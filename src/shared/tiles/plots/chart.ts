import { html } from "hono/html";
import type { ChartTile } from "../../model/plot-view.ts";
import type { TileKind } from "../tile.ts";
import { type ChartData, chartData } from "./chart-data.ts";
import { asViewed, viewerControls } from "./chart-viewer.ts";
import { legend, PLOT_HEADER, plotBody } from "./markup.ts";
import { chartQueries } from "./queries.ts";

/** In pixels: room for each horizontal bar, or for each panel. */
function naturalHeight(tile: ChartTile, { categories, panels }: ChartData): number {
  if (tile.chart !== "hbar") return 130 + panels.length * 130;
  const barsInGroup = Math.max(...panels.map((panel) => panel.length));
  return 30 + categories.length * (14 + 10 * barsInGroup);
}

export const chart: TileKind<ChartTile> = {
  ...PLOT_HEADER,
  queries: (tile, page) => chartQueries(asViewed(tile, page), page),

  body(tile, results, page) {
    const data = chartData(asViewed(tile, page), results, page);
    const key = (data.series.length > 1 || tile.series !== undefined) && legend(data.series);
    const body = plotBody(tile, data, page.view, {
      height: naturalHeight(tile, data),
      around: (stage) => html`${key}${stage}`,
    });
    return html`${viewerControls(tile, page)}${body}`;
  },
};
