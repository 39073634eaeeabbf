import type { BarSeriesOption, LineSeriesOption, TooltipComponentOption } from "echarts";
import { html } from "hono/html";
import type { ChartTile } from "../../shared/compile/view.ts";
import { NOT_LOADED, swatch } from "../../shared/tiles/chart.ts";
import { chartData, type Series } from "../../shared/tiles/chart-data.ts";
import { figureFormatter, NO_FIGURE } from "../../shared/tiles/format.ts";
import { barLabeller, categoryAxis, FONT_PX, grids, type Layout, valueAxis } from "./chart-axes.ts";
import type { PlotKind } from "./plot.ts";

const FADED = 0.28;
/** Columns at least this wide carry their figure. */
const LABELLED_COLUMN_PX = 56;

/** A double is good enough for a position. What the reader reads comes from the value itself. */
function positions({ values }: Series): (number | null)[] {
  return values.map((value) => (value === null || value === undefined ? null : Number(value)));
}

function bars(layout: Layout, series: Series, panel: Series[]): BarSeriesOption {
  const { data, paint, horizontal, width, locale } = layout;
  const label = barLabeller(panel, locale);
  const roomy = (width - LABELLED_COLUMN_PX) / (data.categories.length * panel.length) >= LABELLED_COLUMN_PX;
  const ends = horizontal ? (["right", "left"] as const) : (["top", "bottom"] as const);
  return {
    type: "bar",
    barMaxWidth: horizontal ? 22 : 56,
    barGap: "12%",
    barCategoryGap: "28%",
    label: {
      show: horizontal || (roomy && data.panels.length === 1),
      formatter: ({ dataIndex }) => label(series.values[dataIndex]),
      color: paint.color("muted"),
      fontSize: panel.length > 1 ? FONT_PX - 1 : FONT_PX,
    },
    data: positions(series).map((value, index) => {
      const { member, chosen } = data.categories[index];
      // A bar of no length, to carry the dash.
      if (series.values[index] === null && series.unavailable) {
        return { value: 0, label: { show: true, position: ends[0], formatter: NO_FIGURE } };
      }
      const color = member === undefined && data.series.length === 1 ? "other" : series.color;
      return {
        value,
        itemStyle: { color: paint.color(color, data.comparing && !chosen ? FADED : 1), borderRadius: 2.5 },
        label: { position: ends[value !== null && value < 0 ? 1 : 0] },
      };
    }),
  };
}

/** NULL and Other are no step in time or rank, so they stand as dots apart from the line. */
function lines(layout: Layout, series: Series, filled: boolean): LineSeriesOption[] {
  const { categories, timeAxis } = layout.data;
  const apart = categories.map(({ member }) => member === undefined || (timeAxis && member === null));
  const only = (wanted: (index: number) => boolean): Series => ({
    ...series,
    values: series.values.map((value, index) => (wanted(index) ? value : null)),
  });
  const dots = apart.flatMap((isApart, place) => (isApart ? [only((index) => index === place)] : []));
  const joined = only((index) => !apart[index]);
  return [line(layout, joined, filled), ...dots.map((dot) => line(layout, dot, false))];
}

function line({ data, paint }: Layout, series: Series, filled: boolean): LineSeriesOption {
  const color = (opacity?: number): string => paint.color(series.color, opacity);
  const values = positions(series);
  const wash = [
    { offset: 0, color: color(data.series.length > data.panels.length ? 0.14 : 0.26) },
    { offset: 1, color: color(0.02) },
  ];
  return {
    type: "line",
    symbol: "circle",
    showAllSymbol: true,
    itemStyle: { color: color() },
    lineStyle: { width: 2, color: color(data.comparing ? 0.45 : 1), join: "round" },
    areaStyle: filled
      ? { opacity: 1, color: { type: "linear", x: 0, y: 0, x2: 0, y2: 1, colorStops: wash } }
      : undefined,
    data: values.map((value, index) => {
      // A point between two gaps has no line to show it.
      const alone = (values[index - 1] ?? null) === null && (values[index + 1] ?? null) === null;
      if (data.comparing && data.categories[index].chosen) return { value, symbolSize: 10 };
      return alone || values.length <= 12 ? { value, symbolSize: 5 } : { value, symbol: "none" };
    }),
  };
}

function tooltip({ data, paint, locale, bars }: Layout): TooltipComponentOption {
  const formats = data.series.map(({ measure }) => figureFormatter(measure, locale));
  const prefix = data.x.grain === "week" ? "Week of " : "";
  return {
    trigger: "axis",
    confine: true,
    transitionDuration: 0,
    padding: 0,
    borderWidth: 0,
    backgroundColor: "transparent",
    extraCssText: "box-shadow:none;z-index:4",
    axisPointer: {
      type: bars ? "shadow" : "line",
      shadowStyle: { color: paint.color("muted", 0.08) },
      lineStyle: { color: paint.color("other"), type: "solid" },
    },
    formatter(points) {
      const index = [points].flat()[0].dataIndex;
      const { label, member } = data.categories[index];
      const rows = data.series.map(({ color, label, values }, place) => {
        const figure = values[index] === undefined ? NOT_LOADED : formats[place](values[index]);
        return html`<p><span>${swatch(color)}${label}</span> <b>${figure.exact}</b></p>`;
      });
      return String(html`<div class="tip"><b>${member ? prefix : ""}${label}</b>${rows}</div>`);
    },
  };
}

export const chartPlot: PlotKind<ChartTile> = (tile, results, page) => {
  const data = chartData(tile, results, page);
  if (data.series.some(({ measure }) => measure.kind !== "number")) return undefined;
  // Empty axes would read as zeros. The table says `-`.
  if (data.series.every(({ unavailable, values }) => unavailable && values.every((value) => value === null))) {
    return undefined;
  }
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
        // A transition would show, for a moment, figures that were never true.
        animation: false,
        textStyle: { fontFamily: canvas.paint.font },
        grid: grids(layout),
        xAxis: horizontal ? values : categories,
        yAxis: horizontal ? categories : values,
        axisPointer: { link: [horizontal ? { yAxisIndex: "all" } : { xAxisIndex: "all" }] },
        tooltip: tooltip(layout),
        series: data.panels.flatMap((panel, place) =>
          panel
            .flatMap<object>((series) =>
              layout.bars ? [bars(layout, series, panel)] : lines(layout, series, tile.chart === "area"),
            )
            .map((marks) => ({ ...marks, xAxisIndex: place, yAxisIndex: place, emphasis: { disabled: true } })),
        ),
      };
    },

    pickAt(chart, point) {
      const gridIndex = data.panels.findIndex((_, place) => chart.containPixel({ gridIndex: place }, point));
      if (!tile.crossFilter || gridIndex < 0) return undefined;
      const index = chart.convertFromPixel({ gridIndex }, point)[horizontal ? 1 : 0];
      const member = data.categories[index]?.member;
      return member === undefined ? undefined : { name: tile.x, member };
    },
  };
};
