import type { FunnelTile } from "../../model/plot-view.ts";
import type { Result } from "../../model/query.ts";
import { fieldOf } from "../fields.ts";
import { narrowedTo } from "../query-filters.ts";
import type { PageContext, TileKind } from "../tile.ts";
import { type ChartData, chartData } from "./chart-data.ts";
import { PLOT_HEADER, plotBody } from "./markup.ts";
import { axisQuery } from "./queries.ts";
import { isNegative, shareFigure, shareOf } from "./shares.ts";

const STAGE_PX = 36;

export function funnelData(tile: FunnelTile, results: Result[], page: PageContext): ChartData {
  const data = chartData(tile, results, page);
  const [{ values, label }] = data.series;
  const negative = values.some(isNegative);
  if (negative)
    return { ...data, undrawn: true, notes: [`Not drawn: ${label} is negative at a stage.`, ...data.notes] };
  const { locale } = page.view;
  const columns = [
    { label: "Of the first", figures: values.map((value) => shareFigure(shareOf(value, values[0]), locale)) },
    {
      label: "Of the previous",
      figures: values.map((value, row) => shareFigure(shareOf(value, values[row - 1]), locale)),
    },
  ];
  return { ...data, columns };
}

export const funnel: TileKind<FunnelTile> = {
  ...PLOT_HEADER,

  queries(tile, page) {
    const query = axisQuery(tile, page);
    const stages = { field: fieldOf(page.view, tile.x, tile.dataset), members: tile.stages };
    return [{ ...query, filters: narrowedTo([stages], { ...page, filters: query.filters ?? page.filters }) }];
  },

  body: (tile, results, page) =>
    plotBody(tile, funnelData(tile, results, page), page.view, { height: tile.stages.length * STAGE_PX }),
};
