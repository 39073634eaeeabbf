import type { ComboTile } from "../../shared/model/plot-view.ts";
import type { Unit } from "../../shared/model/view.ts";
import { isInHundredths } from "../../shared/tiles/format-number.ts";
import { type ChartData, chartData, type Series, unitOf } from "../../shared/tiles/plots/chart-data.ts";
import { categoryAxis, grids, VALUE_AXIS_PX, valueAxis } from "./chart-axes.ts";
import { bars, lines, STILL } from "./marks.ts";
import type { PlotKind } from "./plot.ts";
import { bandHit } from "./pointer.ts";
import { bandTooltip } from "./tooltip.ts";

/** On an axis that two units share, each figure stands where it reads: 250 cents at 2.5, and 0.4 at 40 percent. */
function asRead(series: Series, _side: number, both: Series[]): Series {
  const { kind, currency } = series.measure.unit ?? {};
  const factor = (kind === "percent" ? 100 : 1) / (isInHundredths(series.measure.unit) ? 100 : 1);
  const values = series.values.map((value) => (value === null ? null : Number(value) * factor));
  // Units that differ only in how they are stored still name the axis.
  const alike = both.every(({ measure: { unit } }) => unit?.kind === kind && unit?.currency === currency);
  const unit: Unit | undefined =
    alike && kind ? { kind, currency, scale: kind === "percent" ? "points" : undefined } : undefined;
  return { ...series, values, measure: { ...series.measure, unit } };
}

/** Two scales that reach equally far below zero, so that one line is zero for both. */
function extents({ series }: ChartData): { min: number; max: number }[] | undefined {
  const sizes = series.map(({ values }) => Math.max(...values.map((value) => Math.abs(Number(value)))) || 1);
  const ends = sizes
    .map((size) => 10 ** Math.floor(Math.log10(size)))
    .map((step, side) => Math.ceil(sizes[side] / step) * step);
  const signed = series.some(({ values }) => values.some((value) => Number(value) < 0));
  return signed ? ends.map((end) => ({ min: -end, max: end, interval: end / 2, alignTicks: false })) : undefined;
}

export const comboPlot: PlotKind<ComboTile> = (tile, results, page) => {
  const figures = chartData(tile, results, page);
  if (figures.undrawn) return undefined;
  const data = { ...figures, panels: [figures.series] };
  const [first, second] = data.series;
  const mixed = tile.axisSync && unitOf(first.measure) !== unitOf(second.measure);
  const placed = mixed ? data.series.map(asRead) : data.series;
  return {
    option(canvas) {
      // A second axis takes room from the labels.
      const width = canvas.width - (tile.axisSync ? 0 : VALUE_AXIS_PX);
      const layout = {
        ...canvas,
        width,
        data,
        locale: page.view.locale,
        horizontal: false,
        bars: tile.marks.includes("bar"),
      };
      const [left, right] = placed.map((series, side) => ({
        ...valueAxis(layout, [series], 0),
        ...(tile.axisSync ? { minInterval: undefined } : { alignTicks: side === 1, ...extents(data)?.[side] }),
      }));
      return {
        grid: grids(layout),
        xAxis: categoryAxis(layout, 0),
        yAxis: tile.axisSync ? left : [left, { ...right, splitLine: { show: false } }],
        tooltip: bandTooltip(layout),
        series: placed.flatMap((series, side) => {
          const mark = tile.marks[side];
          const drawn =
            mark === "bar"
              ? [{ ...bars(layout, series, placed), label: { show: false } }]
              : lines(layout, series, mark === "area");
          return drawn.map((marks) => ({
            ...marks,
            ...STILL,
            name: String(side),
            yAxisIndex: tile.axisSync ? 0 : side,
          }));
        }),
      };
    },
    hitAt: (chart, point, mark) => bandHit(chart, point, mark, data),
  };
};
