import { html } from "hono/html";
import type { PartsTile } from "../../model/plot-view.ts";
import type { Result } from "../../model/query.ts";
import type { PageContext, TileKind } from "../tile.ts";
import { type ChartData, chartData } from "./chart-data.ts";
import { legend, PLOT_HEADER, plotBody } from "./markup.ts";
import { wholeQueries } from "./parts.ts";

export const STEPS = {
  rise: { label: "Increase", color: "series-2" },
  fall: { label: "Decrease", color: "series-1" },
  total: { label: "Total", color: "series-0" },
};

export function waterfallData(tile: PartsTile, [steps, whole]: Result[], page: PageContext): ChartData {
  const data = chartData(tile, [steps], page);
  const [series] = data.series;
  return { ...data, total: whole.rows[0][series.measure.key], undrawn: series.unavailable };
}

export const waterfall: TileKind<PartsTile> = {
  ...PLOT_HEADER,
  queries: wholeQueries,
  body: (tile, results, page) =>
    plotBody(tile, waterfallData(tile, results, page), page.view, {
      around: (stage) => html`${legend(Object.values(STEPS))}${stage}`,
    }),
};
