import type { ScatterTile } from "../../shared/compile/plot-view.ts";
import { scatterData } from "../../shared/tiles/plots/scatter.ts";
import { FONT_PX, valueAxis } from "./chart-axes.ts";
import { opacityOf, positions, STILL } from "./marks.ts";
import type { PlotKind } from "./plot.ts";
import { markTooltip, placeOf } from "./tooltip.ts";

/** Up to this many points carry their names. */
const NAMED_POINTS = 15;

export const scatterPlot: PlotKind<ScatterTile> = (tile, results, page) => {
  const data = scatterData(tile, results, page);
  if (data.undrawn) return undefined;
  const { locale } = page.view;
  const [across, up] = data.series.map(positions);
  const count = data.categories.length;
  return {
    option(canvas) {
      const { paint } = canvas;
      const layout = { ...canvas, data: { ...data, panels: [data.series] }, locale, horizontal: false, bars: false };
      // A point has no length to be true to, so its axes need not reach zero.
      const [xAxis, yAxis] = data.series.map((series) => {
        const axis = valueAxis(layout, [series], 0);
        return {
          ...axis,
          scale: true,
          name: series.label,
          nameTextStyle: { color: paint.color("muted"), fontSize: FONT_PX, fontWeight: 500 },
          axisLabel: { ...axis.axisLabel, hideOverlap: true },
          axisTick: { show: false },
        };
      });
      return {
        grid: {
          left: 0,
          right: 16,
          top: 20,
          bottom: 0,
          outerBounds: { left: 0, right: 0, top: 0, bottom: 0 },
          outerBoundsContain: "all",
        },
        xAxis: { ...xAxis, nameLocation: "middle", nameGap: 28 },
        yAxis: { ...yAxis, nameLocation: "middle" },
        tooltip: markTooltip(data, locale),
        series: {
          type: "scatter",
          ...STILL,
          symbolSize: count > 200 ? 6 : 10,
          label: {
            show: count <= NAMED_POINTS,
            position: "top",
            formatter: (mark: { name: string }) => data.categories[placeOf(mark)].label,
            width: 90,
            overflow: "truncate",
            color: paint.color("muted"),
            fontSize: FONT_PX - 1,
          },
          labelLayout: { hideOverlap: true },
          data: data.categories.map((_, row) => ({
            name: String(row),
            value: [across[row], up[row]],
            itemStyle: { color: paint.color("accent", opacityOf(data, row)), opacity: count > NAMED_POINTS ? 0.7 : 1 },
          })),
        },
      };
    },
    hitAt: (_chart, _point, mark) => ({ category: data.categories[placeOf(mark)] }),
  };
};
