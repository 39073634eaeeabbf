import { html } from "hono/html";
import type { StackedTile } from "../../model/plot-view.ts";
import type { Result, Value } from "../../model/query.ts";
import type { PageContext, TileKind } from "../tile.ts";
import { type ChartData, chartData } from "./chart-data.ts";
import { legend, PLOT_HEADER, plotBody } from "./markup.ts";
import { chartQueries, chartResults } from "./queries.ts";
import { isNegative, NOT_SHOWN, negativeNote, remainder } from "./shares.ts";
import { figuresOf } from "./values-table.ts";

export interface StackedData extends ChartData {
  /** For each category: the engine's figure over all series, and how much of it those on show leave. */
  totals: Value[];
  rests: number[];
}

export function stackedData(tile: StackedTile, results: Result[], page: PageContext): StackedData {
  const data = chartData(tile, results, page);
  const { axis } = chartResults(results);
  const [whole] = chartData(tile, [axis], page).series;
  const totals = whole.values;
  const rests = totals.map((total, row) =>
    remainder(
      total,
      data.series.map(({ values }) => values[row]),
    ),
  );
  const negative = [...rests, ...data.series.flatMap(({ values }) => values)].some(isNegative);
  return {
    ...data,
    totals,
    rests,
    columns: [{ label: "Total", figures: figuresOf(whole, page.view.locale) }],
    undrawn: data.undrawn || negative,
    notes: [negative && negativeNote(whole.label), ...data.notes],
  };
}

export const stacked: TileKind<StackedTile> = {
  ...PLOT_HEADER,
  queries: chartQueries,

  body(tile, results, page) {
    const data = stackedData(tile, results, page);
    const key = legend([...data.series, ...(data.rests.some(Boolean) ? [NOT_SHOWN] : [])]);
    return plotBody(tile, data, page.view, { around: (stage) => html`${key}${stage}` });
  },
};
