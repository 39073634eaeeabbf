import type { LabelLayoutOptionCallbackParams } from "echarts";
import type { PartsTile } from "../../shared/model/plot-view.ts";
import { partsData } from "../../shared/tiles/plots/parts.ts";
import { barLabeller, FONT_PX } from "./chart-axes.ts";
import { opacityOf, positions, STILL } from "./marks.ts";
import type { PlotKind } from "./plot.ts";
import { markTooltip, placeOf } from "./tooltip.ts";

const PADDING_PX = 4;
/** Digits and capitals are wider than the mean character. */
const FIGURE_CHARACTER_PX = 8.5;

/** A cut figure would read as a smaller one, so a cell too narrow for its own has no text. */
function labelLayout({ text, rect }: LabelLayoutOptionCallbackParams): object {
  const figure = text?.split("\n").at(-1) ?? "";
  return rect.width - 2 * PADDING_PX < figure.length * FIGURE_CHARACTER_PX ? { fontSize: 0 } : {};
}

export const treemapPlot: PlotKind<PartsTile> = (tile, results, page) => {
  const data = partsData(tile, results, page);
  if (data.undrawn) return undefined;
  const { locale } = page.view;
  const sizes = positions(data.series[0]).map((size) => size ?? 0);
  const largest = Math.max(...sizes);
  const figures = data.series[0].values.map(barLabeller(data.series, locale));
  return {
    option({ paint }) {
      const cells = sizes.map((value, row) => {
        const text = `${data.categories[row].label.replaceAll("\n", " ")}\n${figures[row]}`;
        return {
          name: String(row),
          value,
          label: { formatter: () => text },
          itemStyle: { color: paint.color(data.colors[row], (0.2 + (0.3 * value) / largest) * opacityOf(data, row)) },
        };
      });
      return {
        tooltip: markTooltip(data, locale),
        series: {
          type: "treemap",
          ...STILL,
          left: 0,
          top: 0,
          right: 0,
          bottom: 0,
          // It has a default of its own.
          animation: false,
          roam: false,
          nodeClick: false,
          breadcrumb: { show: false },
          squareRatio: 1.2,
          visibleMin: 0,
          itemStyle: { gapWidth: 2, borderRadius: 3, borderColor: "transparent" },
          label: {
            position: "insideTopLeft",
            padding: PADDING_PX,
            color: paint.color("ink"),
            fontSize: FONT_PX,
            lineHeight: 16,
          },
          labelLayout,
          data: cells,
        },
      };
    },
    hitAt: (_chart, _point, mark) => ({ category: data.categories[placeOf(mark)] }),
  };
};
