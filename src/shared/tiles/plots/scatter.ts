import type { ScatterTile } from "../../model/plot-view.ts";
import type { Result } from "../../model/query.ts";
import { formatCount } from "../format.ts";
import { isCut } from "../results.ts";
import type { PageContext, TileKind } from "../tile.ts";
import { type ChartData, chartData } from "./chart-data.ts";
import { PLOT_HEADER, plotBody } from "./markup.ts";
import { chartQueries } from "./queries.ts";

export function scatterData(tile: ScatterTile, results: Result[], page: PageContext): ChartData {
  const data = chartData(tile, results, page);
  const lacking = data.categories.filter((_, row) => data.series.some(({ values }) => values[row] === null)).length;
  const notes = [
    ...data.notes,
    isCut(results[0]) && `The points are chosen by ${data.series[0].label}.`,
    lacking > 0 && `Not drawn, for lack of a figure: ${formatCount(lacking, page.view.locale)} of the points.`,
  ];
  return { ...data, notes, undrawn: lacking === data.categories.length };
}

export const scatter: TileKind<ScatterTile> = {
  ...PLOT_HEADER,
  queries: chartQueries,
  body: (tile, results, page) => plotBody(tile, scatterData(tile, results, page), page.view, { height: 280 }),
};
