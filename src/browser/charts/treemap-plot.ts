import type { PartsTile } from "../../shared/compile/plot-view.ts";
import { partsData } from "../../shared/tiles/plots/parts.ts";
import { barLabeller, CHARACTER_PX, FONT_PX } from "./chart-axes.ts";
import { opacityOf, positions, STILL } from "./marks.ts";
import type { PlotKind } from "./plot.ts";
import { markTooltip, placeOf } from "./tooltip.ts";

/** In square pixels: a smaller cell has room for its name alone. */
const CELL_WITH_FIGURE = 3600;

export const treemapPlot: PlotKind<PartsTile> = (tile, results, page) => {
  const data = partsData(tile, results, page);
  if (data.undrawn) return undefined;
  const { locale } = page.view;
  const sizes = positions(data.series[0]).map((size) => size ?? 0);
  const largest = Math.max(...sizes);
  const write = barLabeller(data.series, locale);
  return {
    option({ paint, width, height }) {
      const cells = sizes.map((value, row) => {
        const area = (width * height * value) / Number(data.total);
        const figure = write(data.series[0].values[row]);
        // A cut figure would read as a smaller one.
        const fits = area >= Math.max(CELL_WITH_FIGURE, 1.5 * (figure.length * CHARACTER_PX + 16) ** 2);
        const text = data.categories[row].label.replaceAll("\n", " ") + (fits ? `\n${figure}` : "");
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
            padding: 4,
            color: paint.color("ink"),
            fontSize: FONT_PX,
            lineHeight: 16,
          },
          data: cells,
        },
      };
    },
    hitAt: (_chart, _point, mark) => ({ category: data.categories[placeOf(mark)] }),
  };
};
