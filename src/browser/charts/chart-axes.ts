import type { GridComponentOption, XAXisComponentOption } from "echarts";
import type { Value } from "../../shared/model/query.ts";
import type { Unit } from "../../shared/model/view.ts";
import { isCount } from "../../shared/tiles/fields.ts";
import { formatNumber, formatTick } from "../../shared/tiles/format-number.ts";
import type { ChartData, Series } from "../../shared/tiles/plots/chart-data.ts";
import type { Canvas } from "./plot.ts";

export const FONT_PX = 12;
/** A generous mean for a character's width. */
export const CHARACTER_PX = 6.6;
/** An axis may have thousands of labels, so only those with most characters are measured. */
const MEASURED_LABELS = 60;
export const VALUE_AXIS_PX = 56;
const PANEL_TITLE_PX = 24;
const MIN_SLOT_PX = 14;
/** A label that can show this much of itself stays level. */
const LEVEL_LABEL_PX = 90;
const MAX_BAR_LABEL = 8;

export interface Layout extends Canvas {
  data: ChartData;
  locale: string;
  horizontal: boolean;
  /** Bars stand between ticks; a line runs from edge to edge. */
  bars: boolean;
}

function longestLabelPx({ data, paint }: Layout): number {
  const labels = data.categories.map(({ label }) => label).sort((a, b) => b.length - a.length);
  // ECharts cuts a label that comes within a pixel of its room.
  return 2 + Math.max(...labels.slice(0, MEASURED_LABELS).map((label) => paint.textWidth(label, FONT_PX)));
}

export function rowLabelPx(layout: Layout): number {
  return Math.min(longestLabelPx(layout) + 8, layout.width * 0.38);
}

/** Labels at least `apart` periods from each other, in steps that fit a year. NULL and Other are named. */
function labelledPeriods({ categories, x }: ChartData, apart: number): (index: number) => boolean {
  const step = x.grain === "month" ? ([1, 2, 3, 4, 6].find((n) => n >= apart) ?? Math.ceil(apart / 12) * 12) : apart;
  const end = categories.findLastIndex(({ member }) => member) + 1;
  const last = end < categories.length ? end - apart : end;
  return (index) => !categories[index].member || (index % step === 0 && index <= last);
}

/** Room for the longest tick of any panel, which is about as long as twice its largest value. */
function valueAxisPx({ data, locale }: Layout): number {
  const ticks = data.series.map(({ values, measure }) => {
    const largest = Math.max(...values.map((value) => Math.abs(Number(value ?? 0))));
    return formatTick(Number((2 * largest).toPrecision(2)), measure.unit, locale).length;
  });
  return Math.max(VALUE_AXIS_PX, 16 + CHARACTER_PX * Math.max(...ticks));
}

/** Labels of columns stand level where they fit, and else lean, since skipping one would leave a bar unnamed. */
function columnLabels(layout: Layout): { options: object; heightPx: number } {
  const { data, width, bars } = layout;
  const slot = (width - VALUE_AXIS_PX) / data.categories.length;
  const longest = longestLabelPx(layout);
  if (data.timeAxis) {
    const every = Math.ceil((longest + (bars ? 8 : 24)) / slot);
    return { options: { interval: labelledPeriods(data, every), hideOverlap: true }, heightPx: 26 };
  }
  if (Math.min(longest, LEVEL_LABEL_PX) + 4 <= slot) {
    return { options: { interval: 0, width: slot - 4, overflow: "truncate" }, heightPx: 26 };
  }
  const lengthPx = Math.min(longest + 8, 96);
  const options = { interval: slot < MIN_SLOT_PX ? "auto" : 0, rotate: 45, width: lengthPx, overflow: "truncate" };
  return { options, heightPx: 20 + lengthPx * Math.SQRT1_2 };
}

/** One grid for each unit: stacked under columns, side by side beside rows. They share the categories. */
export function grids(layout: Layout): GridComponentOption[] {
  const { data, width, height, horizontal } = layout;
  const count = data.panels.length;
  const titlePx = count > 1 ? PANEL_TITLE_PX : 0;
  return data.panels.map((_, place) => {
    if (horizontal) {
      const left = rowLabelPx(layout) + 10;
      const each = (width - left) / count;
      return { left: left + place * each, width: each - 12, top: titlePx, bottom: 0, outerBoundsMode: "none" };
    }
    const each = (height - columnLabels(layout).heightPx) / count;
    // One panel fits itself to its labels; several need the same left edge.
    const left = count > 1 ? valueAxisPx(layout) : 0;
    // A column as tall as its axis carries its figure above that.
    const headroom = layout.bars && count === 1 ? FONT_PX + 8 : 8;
    const outerBounds = { left: 0, right: 0, top: 0, bottom: 0 };
    return {
      left,
      right: count > 1 ? 28 : 4,
      top: place * each + headroom + titlePx,
      height: each - headroom - titlePx - (place < count - 1 ? 10 : 0),
      outerBounds,
      outerBoundsContain: "axisLabel",
    };
  });
}

export function categoryAxis(layout: Layout, place: number): XAXisComponentOption {
  const { data, paint, horizontal, bars } = layout;
  const fit = horizontal
    ? { interval: "auto", width: rowLabelPx(layout), overflow: "truncate" }
    : columnLabels(layout).options;
  return {
    type: "category",
    gridIndex: place,
    // Places, not labels: two members may read alike.
    data: data.categories.map((_, index) => String(index)),
    inverse: horizontal,
    boundaryGap: bars || data.categories.length === 1,
    axisTick: { show: false },
    axisLine: { lineStyle: { color: paint.color("line") } },
    axisLabel: {
      show: place === (horizontal ? 0 : data.panels.length - 1),
      formatter: (index: string) => data.categories[Number(index)].label.replaceAll("\n", " "),
      color: paint.color(horizontal ? "ink" : "muted"),
      fontSize: FONT_PX,
      margin: 10,
      ...fit,
    },
    ...(horizontal && panelTitle(layout, place, { nameLocation: "start", nameGap: 8 })),
  };
}

function panelTitle({ data, paint }: Layout, place: number, position: object): object {
  if (data.panels.length === 1) return {};
  const name = data.panels[place].map(({ label }) => label).join(", ");
  const nameTextStyle = { align: "left", color: paint.color("muted"), fontSize: FONT_PX, fontWeight: 500 };
  return { name, nameTextStyle, nameMoveOverlap: false, ...position };
}

export function valueAxis(layout: Layout, panel: Series[], place: number): XAXisComponentOption {
  const { data, paint, locale, horizontal } = layout;
  const [{ measure }] = panel;
  return {
    type: "value",
    gridIndex: place,
    splitNumber: data.panels.length > 1 ? 2 : 4,
    minInterval: isCount(measure) ? 1 : undefined,
    axisLine: { show: false },
    splitLine: { show: !horizontal, lineStyle: { color: paint.color("grid") } },
    axisLabel: {
      show: !horizontal,
      formatter: (value: number) => formatTick(value, measure.unit, locale),
      color: paint.color("muted"),
      fontSize: FONT_PX,
    },
    ...(horizontal ? rowExtent(layout, panel) : panelTitle(layout, place, { nameGap: 10 })),
  };
}

/** Rows carry their figures in place of an axis, so the scale leaves room for them at the bars' ends. */
function rowExtent(layout: Layout, panel: Series[]): { min: number; max: number } {
  const { data, width, locale } = layout;
  const values = panel.flatMap((series) => series.values.map((value) => Number(value ?? 0)));
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const label = barLabeller(panel, locale);
  const labelPx = 8 + CHARACTER_PX * Math.max(...values.map((value) => label(value).length));
  const gridPx = (width - rowLabelPx(layout) - 10) / data.panels.length - 12;
  const ends = low < 0 ? 2 : 1;
  const room = ((high - low || 1) * labelPx) / Math.max(gridPx - ends * labelPx, 20);
  return { min: low < 0 ? low - room : 0, max: high + room };
}

/** Writes the figures at the ends of bars: as the unit asks, or all compact if that would make one of them long. */
export function barLabeller(panel: Series[], locale: string): (value: Value | undefined) => string {
  const { unit } = panel[0].measure;
  const compact: Unit = { kind: "number", ...unit, compact: true, decimals: undefined };
  const write = (value: Value | undefined, as: Unit | undefined): string =>
    typeof value === "number" || typeof value === "string" ? formatNumber(value, as, locale) : "";
  let fits: boolean | undefined;
  return (value) => {
    // Not before a label is wanted: a chart of many bars has room for none.
    fits ??= panel.every(({ values }) => values.every((each) => write(each, unit).length <= MAX_BAR_LABEL));
    return write(value, fits ? unit : compact);
  };
}
