import { BarChart, LineChart } from "echarts/charts";
import { GridComponent, TooltipComponent } from "echarts/components";
import { type EChartsType, init, use } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import type { Tile } from "../../shared/compile/view.ts";
import type { Result, Value } from "../../shared/engine/query.ts";
import type { PageContext } from "../../shared/tiles/tile.ts";
import { chartPlot } from "./chart-plot.ts";
import { readPaint } from "./paint.ts";
import type { Plot, PlotKind } from "./plot.ts";

use([BarChart, LineChart, GridComponent, TooltipComponent, SVGRenderer]);

const PLOT_KINDS: { [T in Tile as T["type"]]?: PlotKind<T> } = { chart: chartPlot };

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
    const kind = PLOT_KINDS[tile.type] as PlotKind<Tile> | undefined;
    try {
      const plot = place && results && kind?.(tile, results, page);
      if (!plot) return false;
      const drawing = this.drawings.get(section) ?? this.create(place, plot);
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

  private create(element: HTMLElement, plot: Plot): Drawing {
    const chart = init(element, undefined, { renderer: "svg" });
    const drawing = { chart, plot };
    const surface = chart.getZr();
    surface.on("click", ({ offsetX, offsetY }) => {
      const pick = drawing.plot.pickAt(chart, [offsetX, offsetY]);
      if (pick) this.onPick(pick.name, pick.member);
    });
    surface.on("mousemove", ({ offsetX, offsetY }) => {
      surface.setCursorStyle(drawing.plot.pickAt(chart, [offsetX, offsetY]) ? "pointer" : "default");
    });
    this.sizes.observe(element);
    return drawing;
  }

  private render({ chart, plot }: Drawing): void {
    const { clientWidth: width, clientHeight: height } = chart.getDom();
    if (width === 0) return;
    if (width !== chart.getWidth() || height !== chart.getHeight()) chart.resize();
    chart.dispatchAction({ type: "hideTip" });
    chart.setOption(plot.option({ paint: this.paint, width, height }), { notMerge: true });
  }
}
