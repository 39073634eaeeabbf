import type { FunnelTile } from "../../shared/model/plot-view.ts";
import { NO_FIGURE } from "../../shared/tiles/format.ts";
import { funnelData } from "../../shared/tiles/plots/funnel.ts";
import { barLabeller, CHARACTER_PX, categoryAxis, FONT_PX, rowLabelPx } from "./chart-axes.ts";
import { opacityOf, positions, STILL } from "./marks.ts";
import type { PlotKind } from "./plot.ts";
import { bandHit } from "./pointer.ts";
import { bandTooltip } from "./tooltip.ts";

/** Centred bars, whose lengths can be compared. The sloping sides of a drawn funnel would distort them. */
export const funnelPlot: PlotKind<FunnelTile> = (tile, results, page) => {
  const data = funnelData(tile, results, page);
  if (data.undrawn) return undefined;
  const { locale } = page.view;
  const sizes = positions(data.series[0]).map((size) => size ?? 0);
  const widest = Math.max(...sizes) || 1;
  const label = barLabeller(data.series, locale);
  const figures = data.series[0].values.map((value) => label(value) || NO_FIGURE);
  const labels = figures.map((figure, row) => `{figure|${figure}}\n${data.columns?.[0].figures[row].text}`);
  const labelPx = 16 + CHARACTER_PX * Math.max(6, ...figures.map(({ length }) => length));

  return {
    option(canvas) {
      const { paint } = canvas;
      const layout = { ...canvas, data, locale, horizontal: true, bars: true };
      const stages = { ...categoryAxis(layout, 0), axisLine: { show: false } };
      const axisLabel = {
        interval: "auto",
        formatter: (row: string) => labels[Number(row)],
        color: paint.color("muted"),
        fontSize: FONT_PX - 1,
        lineHeight: 15,
        rich: { figure: { color: paint.color("ink"), fontSize: FONT_PX, fontWeight: 600 } },
      };
      const stack = { type: "bar", stack: "stages", barCategoryGap: "14%", barMaxWidth: 56, ...STILL };
      return {
        grid: { left: rowLabelPx(layout) + 10, right: labelPx, top: 0, bottom: 0, outerBoundsMode: "none" },
        xAxis: { type: "value", show: false, min: 0, max: widest },
        yAxis: [stages, { ...stages, axisLabel, axisPointer: { show: false } }],
        tooltip: bandTooltip(layout, { plain: true }),
        series: [
          { ...stack, itemStyle: { color: "transparent" }, data: sizes.map((size) => (widest - size) / 2) },
          {
            ...stack,
            data: sizes.map((value, row) => ({
              value,
              itemStyle: { color: paint.color("accent", opacityOf(data, row)), borderRadius: 3 },
            })),
          },
        ],
      };
    },
    hitAt: (chart, point) => bandHit(chart, point, undefined, data, true),
  };
};
