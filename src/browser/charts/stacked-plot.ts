import type { StackedTile } from "../../shared/model/plot-view.ts";
import type { Value } from "../../shared/model/query.ts";
import { NOT_SHOWN, shareFigure, shareOf } from "../../shared/tiles/plots/shares.ts";
import { type StackedData, stackedData } from "../../shared/tiles/plots/stacked.ts";
import { categoryAxis, grids, type Layout, valueAxis } from "./chart-axes.ts";
import { BAR_SIZES, FADED, isApart, opacityOf, STILL } from "./marks.ts";
import type { PlotKind } from "./plot.ts";
import { bandAt } from "./pointer.ts";
import { bandTooltip } from "./tooltip.ts";

interface Layer {
  color: string;
  /** Null where the whole stack is a gap. A series with no records there is 0 high, so the others keep their place. */
  heights: (number | null)[];
}

function layersOf({ series, totals, rests }: StackedData, percent: boolean): Layer[] {
  const height = (value: Value | undefined, row: number): number | null => {
    if (totals[row] === null) return null;
    return percent ? shareOf(value ?? 0, totals[row]) : Number(value ?? 0);
  };
  const rest = rests.some(Boolean) ? [{ color: NOT_SHOWN.color, values: rests }] : [];
  return [...series, ...rest].map(({ color, values }) => ({ color, heights: values.map(height) }));
}

function columns({ data, paint }: Layout, { color, heights }: Layer): object {
  return {
    type: "bar",
    stack: "columns",
    ...BAR_SIZES,
    data: heights.map((value, row) => ({ value, itemStyle: { color: paint.color(color, opacityOf(data, row)) } })),
  };
}

/** An area needs two neighbours to span, so a stack that stands alone is a column. */
function areas(layout: Layout, { color, heights }: Layer): object[] {
  const { data, paint } = layout;
  const joined = heights.map((height, row) => (isApart(data, row) ? null : height));
  const alone = (row: number): boolean =>
    joined[row] === null || ((joined[row - 1] ?? null) === null && (joined[row + 1] ?? null) === null);
  const area = {
    type: "line",
    stack: "areas",
    stackStrategy: "all",
    symbol: "none",
    lineStyle: { width: 0 },
    areaStyle: { color: paint.color(color), opacity: data.comparing ? FADED : 0.9 },
    data: joined,
  };
  const shown = heights.map((height, row) =>
    alone(row) || (data.comparing && data.categories[row].chosen) ? height : null,
  );
  if (shown.every((height) => height === null)) return [area];
  return [area, { ...columns(layout, { color, heights: shown }), barMaxWidth: 14, clip: false }];
}

export const stackedPlot: PlotKind<StackedTile> = (tile, results, page) => {
  const data = stackedData(tile, results, page);
  if (data.undrawn) return undefined;
  const { locale } = page.view;
  const layers = layersOf(data, tile.percent);
  const [first] = data.series;
  return {
    option(canvas) {
      const layout = { ...canvas, data, locale, horizontal: false, bars: tile.chart === "bar" };
      const shares = { ...first, measure: { ...first.measure, unit: { kind: "percent" as const } } };
      const share = (series: number, row: number): string =>
        shareFigure(shareOf(data.series[series].values[row], data.totals[row]), locale).text;
      return {
        grid: grids(layout),
        xAxis: categoryAxis(layout, 0),
        yAxis: tile.percent
          ? { ...valueAxis(layout, [shares], 0), max: 1, interval: 0.25, minInterval: undefined }
          : valueAxis(layout, data.series, 0),
        tooltip: bandTooltip(layout, { aside: share }),
        series: layers
          .flatMap((layer) => (layout.bars ? [columns(layout, layer)] : areas(layout, layer)))
          .map((marks) => ({ ...marks, ...STILL })),
      };
    },

    hitAt(chart, point) {
      const row = bandAt(chart, point, data);
      let [, above] = chart.convertFromPixel({ gridIndex: 0 }, point);
      const layer = layers.findIndex(({ heights }) => {
        above -= heights[row] ?? 0;
        return above < 0;
      });
      return row < 0 ? {} : { category: data.categories[row], series: data.series[layer] };
    },
  };
};
