import type { ScatterTile } from "../../shared/model/plot-view.ts";
import { scatterData } from "../../shared/tiles/plots/scatter.ts";
import { FONT_PX, valueAxis } from "./chart-axes.ts";
import { opacityOf, positions, STILL } from "./marks.ts";
import type { PlotKind } from "./plot.ts";
import { markTooltip, placeOf } from "./tooltip.ts";

/** Up to this many points carry their names. */
const NAMED_POINTS = 15;
const NAME_PX = 76;
const NAME_ABOVE_PX = 24;
/** The least share of the picture that the points span, beside the axes and their round ends. */
const SPANNED = 0.6;

function inPixels(values: (number | null)[], lengthPx: number): number[] {
  const known = values.filter((value) => value !== null);
  const span = Math.max(...known) - Math.min(...known) || 1;
  return values.map((value) => ((value ?? Number.NaN) / span) * lengthPx * SPANNED);
}

export const scatterPlot: PlotKind<ScatterTile> = (tile, results, page) => {
  const data = scatterData(tile, results, page);
  if (data.undrawn) return undefined;
  const { locale } = page.view;
  const [across, up] = data.series.map(positions);
  const count = data.categories.length;
  return {
    option(canvas) {
      const { paint } = canvas;
      const [xs, ys] = [inPixels(across, canvas.width), inPixels(up, canvas.height)];
      // A name that lay over or beside another point could be taken for that one's.
      const crowds = (row: number, other: number): boolean =>
        other !== row &&
        Math.abs(xs[other] - xs[row]) < NAME_PX * 0.75 &&
        ys[other] - ys[row] > -8 &&
        ys[other] - ys[row] < NAME_ABOVE_PX;
      const hasRoom = (row: number): boolean => !xs.some((_, other) => crowds(row, other));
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
            position: "top",
            formatter: (mark: { name: string }) => data.categories[placeOf(mark)].label,
            width: NAME_PX,
            overflow: "truncate",
            color: paint.color("muted"),
            fontSize: FONT_PX - 1,
          },
          data: data.categories.map((_, row) => ({
            name: String(row),
            label: { show: count <= NAMED_POINTS && hasRoom(row) },
            value: [across[row], up[row]],
            itemStyle: { color: paint.color("accent", opacityOf(data, row)), opacity: count > NAMED_POINTS ? 0.7 : 1 },
          })),
        },
      };
    },
    hitAt: (_chart, _point, mark) => ({ category: data.categories[placeOf(mark)] }),
  };
};
