import type { ChartTile } from "../../shared/model/plot-view.ts";
import { chartData } from "../../shared/tiles/plots/chart-data.ts";
import { asViewed } from "../../shared/tiles/plots/chart-viewer.ts";
import { categoryAxis, grids, valueAxis } from "./chart-axes.ts";
import { bars, lines, STILL } from "./marks.ts";
import type { PlotKind } from "./plot.ts";
import { bandHit } from "./pointer.ts";
import { bandTooltip } from "./tooltip.ts";

export const chartPlot: PlotKind<ChartTile> = (tile, results, page) => {
  const data = chartData(asViewed(tile, page), results, page);
  if (data.undrawn) return undefined;
  const horizontal = tile.chart === "hbar";
  return {
    option(canvas) {
      const layout = {
        ...canvas,
        data,
        locale: page.view.locale,
        horizontal,
        bars: horizontal || tile.chart === "bar",
      };
      const categories = data.panels.map((_, place) => categoryAxis(layout, place));
      const values = data.panels.map((panel, place) => valueAxis(layout, panel, place));
      return {
        grid: grids(layout),
        xAxis: horizontal ? values : categories,
        yAxis: horizontal ? categories : values,
        axisPointer: { link: [horizontal ? { yAxisIndex: "all" } : { xAxisIndex: "all" }] },
        tooltip: bandTooltip(layout),
        series: data.panels.flatMap((panel, place) =>
          panel.flatMap((series) => {
            const drawn = layout.bars ? [bars(layout, series, panel)] : lines(layout, series, tile.chart === "area");
            const name = String(data.series.indexOf(series));
            return drawn.map((marks) => ({ ...marks, ...STILL, name, xAxisIndex: place, yAxisIndex: place }));
          }),
        ),
      };
    },
    hitAt: (chart, point, mark) => bandHit(chart, point, mark, data, horizontal),
  };
};
