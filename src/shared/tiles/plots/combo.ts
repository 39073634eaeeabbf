import { html } from "hono/html";
import type { ComboTile } from "../../model/plot-view.ts";
import type { TileKind } from "../tile.ts";
import { chartData } from "./chart-data.ts";
import { legend, PLOT_HEADER, plotBody } from "./markup.ts";
import { chartQueries } from "./queries.ts";

const SIDES = ["left axis", "right axis"];

export const combo: TileKind<ComboTile> = {
  ...PLOT_HEADER,
  queries: chartQueries,

  body(tile, results, page) {
    const data = chartData(tile, results, page);
    const key = legend(
      data.series.map(({ color, label }, side) => ({
        color,
        label: tile.axisSync ? label : `${label} (${SIDES[side]})`,
      })),
    );
    return plotBody(tile, data, page.view, { around: (stage) => html`${key}${stage}` });
  },
};
