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
import type { Canvas, Mark, Plot, PlotKind } from "./plot.ts";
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

/** What a tile should show, and the element that keeps its room. */
export interface Picture {
  section: HTMLElement;
  place: HTMLElement;
  tile: MemberTile;
  plot: Plot;
}

interface Drawing {
  chart: EChartsType;
  plot: Plot;
}

type Size = Omit<Canvas, "paint">;

function sizeOf({ clientWidth: width, clientHeight: height }: Element): Size {
  return { width, height };
}

function hasSize(chart: EChartsType, { width, height }: Size): boolean {
  return width === chart.getWidth() && height === chart.getHeight();
}

/** A fault in one picture stays in it. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    console.error(error);
    return undefined;
  }
}

/** Owns the page's ECharts instances, and draws them again when their size or the colour scheme changes. */
export class Plots {
  private readonly drawings = new Map<Element, Drawing>();
  private paint = readPaint();
  private readonly sizes = new ResizeObserver((entries) => {
    for (const drawing of this.drawings.values()) {
      const element = drawing.chart.getDom();
      if (entries.some(({ target }) => target === element) && !hasSize(drawing.chart, sizeOf(element))) {
        this.render(drawing, sizeOf(element));
      }
    }
  });

  constructor(private readonly onPick: (name: string, member: Value) => void) {
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.paint = readPaint();
      for (const drawing of this.drawings.values()) this.render(drawing, sizeOf(drawing.chart.getDom()));
    });
  }

  /** Undefined if the tile has none, and its markup should stay in sight. */
  pictureOf(section: HTMLElement, tile: Tile, results: Result[] | undefined, page: PageContext): Picture | undefined {
    const place = section.querySelector<HTMLElement>(".plot");
    if (!place || !results || !hasPicture(tile)) return undefined;
    const plot = attempt(() => (PICTURES[tile.type] as PlotKind<MemberTile>)(tile, results, page));
    return plot && { section, place, tile, plot };
  }

  /** Returns those that failed. All are measured first, or the page would be laid out again for each. */
  draw(pictures: Picture[]): Picture[] {
    const sizes = pictures.map(({ place }) => sizeOf(place));
    return pictures.filter((picture, index) => !attempt(() => this.drawAt(picture, sizes[index])));
  }

  private drawAt({ section, place, tile, plot }: Picture, size: Size): Drawing {
    const drawing = this.drawings.get(section) ?? this.create(place, plot, tile, size);
    this.drawings.set(section, drawing);
    // The tile's markup is new, and the instance moves into it.
    if (place !== drawing.chart.getDom()) place.replaceWith(drawing.chart.getDom());
    drawing.plot = plot;
    this.render(drawing, size);
    return drawing;
  }

  private create(element: HTMLElement, plot: Plot, tile: MemberTile, size: Size): Drawing {
    const chart = init(element, undefined, { renderer: "svg", ...size });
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

  private render({ chart, plot }: Drawing, size: Size): void {
    if (size.width === 0) return;
    if (!hasSize(chart, size)) chart.resize(size);
    chart.dispatchAction({ type: "hideTip" });
    // A transition would show, for a moment, figures that were never true.
    const common = { animation: false, textStyle: { fontFamily: this.paint.font } };
    chart.setOption({ ...common, ...plot.option({ paint: this.paint, ...size }) }, { notMerge: true });
  }
}
