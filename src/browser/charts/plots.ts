import { BarChart, LineChart, PieChart, ScatterChart, TreemapChart } from "echarts/charts";
import { GridComponent, TooltipComponent } from "echarts/components";
import { type EChartsType, init, use } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { SVGRenderer } from "echarts/renderers";
import type { MemberTile } from "../../shared/model/plot-view.ts";
import type { Result, Value } from "../../shared/model/query.ts";
import type { Tile } from "../../shared/model/view.ts";
import { hasPicture } from "../../shared/tiles/figure-tile.ts";
import type { PageContext } from "../../shared/tiles/tile.ts";
import { chartPlot } from "./chart-plot.ts";
import { comboPlot } from "./combo-plot.ts";
import { funnelPlot } from "./funnel-plot.ts";
import { readPaint } from "./paint.ts";
import { piePlot } from "./pie-plot.ts";
import type { Mark, Plot, PlotKind } from "./plot.ts";
import { clickAction, onPointer } from "./pointer.ts";
import { scatterPlot } from "./scatter-plot.ts";
import { stackedPlot } from "./stacked-plot.ts";
import { treemapPlot } from "./treemap-plot.ts";
import { waterfallPlot } from "./waterfall-plot.ts";

use([
  BarChart,
  LineChart,
  PieChart,
  ScatterChart,
  TreemapChart,
  GridComponent,
  TooltipComponent,
  LabelLayout,
  SVGRenderer,
]);

const PICTURES: { [T in MemberTile as T["type"]]: PlotKind<T> } = {
  chart: chartPlot,
  stacked: stackedPlot,
  combo: comboPlot,
  scatter: scatterPlot,
  pie: piePlot,
  donut: piePlot,
  treemap: treemapPlot,
  waterfall: waterfallPlot,
  funnel: funnelPlot,
};

interface Drawing {
  chart: EChartsType;
  plot: Plot;
}

/** Owns the page's ECharts instances, and draws them again when their size or the colour scheme changes. */
export class Plots {
  private readonly drawings = new Map<Element, Drawing>();
  private paint = readPaint();
  private readonly sizes = new ResizeObserver((entries) => {
    for (const { chart, plot } of this.drawings.values()) {
      const element = chart.getDom();
      const resized = element.clientWidth !== chart.getWidth() || element.clientHeight !== chart.getHeight();
      if (resized && entries.some(({ target }) => target === element)) this.render({ chart, plot });
    }
  });

  constructor(private readonly onPick: (name: string, member: Value) => void) {
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.paint = readPaint();
      for (const drawing of this.drawings.values()) this.render(drawing);
    });
  }

  /** Whether the tile now has a picture. */
  draw(section: HTMLElement, tile: Tile, results: Result[] | undefined, page: PageContext): boolean {
    const place = section.querySelector<HTMLElement>(".plot");
    if (!place || !results || !hasPicture(tile)) return false;
    try {
      const plot = (PICTURES[tile.type] as PlotKind<MemberTile>)(tile, results, page);
      if (!plot) return false;
      const drawing = this.drawings.get(section) ?? this.create(place, plot, tile);
      this.drawings.set(section, drawing);
      // The tile's markup is new, and the instance moves into it.
      if (place !== drawing.chart.getDom()) place.replaceWith(drawing.chart.getDom());
      drawing.plot = plot;
      this.render(drawing);
      return true;
    } catch (error) {
      console.error(error);
      return false;
    }
  }

  private create(element: HTMLElement, plot: Plot, tile: MemberTile): Drawing {
    const chart = init(element, undefined, { renderer: "svg" });
    const drawing = { chart, plot };
    const actionAt = (point: number[], mark?: Mark): (() => void) | undefined =>
      clickAction(tile, drawing.plot.hitAt(chart, point, mark), element, this.onPick);
    onPointer(chart, "click", (point, mark) => actionAt(point, mark)?.());
    onPointer(chart, "mousemove", (point, mark) => {
      chart.getZr().setCursorStyle(actionAt(point, mark) ? "pointer" : "default");
    });
    this.sizes.observe(element);
    return drawing;
  }

  private render({ chart, plot }: Drawing): void {
    const { clientWidth: width, clientHeight: height } = chart.getDom();
    if (width === 0) return;
    if (width !== chart.getWidth() || height !== chart.getHeight()) chart.resize();
    chart.dispatchAction({ type: "hideTip" });
    // A transition would show, for a moment, figures that were never true.
    const common = { animation: false, textStyle: { fontFamily: this.paint.font } };
    chart.setOption({ ...common, ...plot.option({ paint: this.paint, width, height }) }, { notMerge: true });
  }
}
