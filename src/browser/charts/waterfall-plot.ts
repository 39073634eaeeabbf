import type { PartsTile } from "../../shared/model/plot-view.ts";
import { STEPS, waterfallData } from "../../shared/tiles/plots/waterfall.ts";
import { barLabeller, categoryAxis, FONT_PX, grids, valueAxis } from "./chart-axes.ts";
import { BAR_SIZES, LABELLED_COLUMN_PX, opacityOf, positions, STILL } from "./marks.ts";
import type { PlotKind } from "./plot.ts";
import { bandHit } from "./pointer.ts";
import { bandTooltip } from "./tooltip.ts";

export const waterfallPlot: PlotKind<PartsTile> = (tile, results, page) => {
  const steps = waterfallData(tile, results, page);
  if (steps.undrawn) return undefined;
  const series = { ...steps.series[0], values: [...steps.series[0].values, steps.total ?? null] };
  const categories = [...steps.categories, { label: STEPS.total.label, chosen: false }];
  const data = { ...steps, categories, series: [series], panels: [[series]] };
  const sizes = positions(series);
  const last = sizes.length - 1;
  let level = 0;
  const spans = sizes.map((size, row) => {
    const from = row === last ? 0 : level;
    level = from + (size ?? 0);
    return { low: Math.min(from, level), high: Math.max(from, level), end: level };
  });
  const stepOf = (row: number): keyof typeof STEPS =>
    row === last ? "total" : (sizes[row] ?? 0) < 0 ? "fall" : "rise";

  return {
    option(canvas) {
      const { paint, width } = canvas;
      const layout = { ...canvas, data, locale: page.view.locale, horizontal: false, bars: true };
      const label = barLabeller([series], layout.locale);
      const stack = { type: "bar", stack: "steps", stackStrategy: "all", ...BAR_SIZES, ...STILL };
      const bars = {
        ...stack,
        label: {
          show: (width - LABELLED_COLUMN_PX) / sizes.length >= LABELLED_COLUMN_PX - 8,
          position: "top",
          formatter: ({ dataIndex }: { dataIndex: number }) => label(series.values[dataIndex]),
          color: paint.color("muted"),
          fontSize: FONT_PX,
        },
        data: spans.map(({ low, high }, row) => ({
          value: high - low,
          itemStyle: { color: paint.color(STEPS[stepOf(row)].color, opacityOf(data, row)), borderRadius: 2 },
        })),
      };
      const lift = { ...stack, silent: true, itemStyle: { color: "transparent" }, data: spans.map(({ low }) => low) };
      const lineStyle = { width: 1, color: paint.color("other") };
      const links = { type: "line", step: "end", symbol: "none", z: 1, silent: true, lineStyle, ...STILL };
      return {
        grid: grids(layout),
        xAxis: categoryAxis(layout, 0),
        yAxis: valueAxis(layout, [series], 0),
        tooltip: bandTooltip(layout, { plain: true }),
        series: [lift, bars, { ...links, data: spans.map(({ end }) => end) }],
      };
    },
    hitAt: (chart, point) => bandHit(chart, point, undefined, data),
  };
};
