import type { PartsTile } from "../../shared/model/plot-view.ts";
import { partsData } from "../../shared/tiles/plots/parts.ts";
import { NOT_SHOWN } from "../../shared/tiles/plots/shares.ts";
import { barLabeller, FONT_PX } from "./chart-axes.ts";
import { opacityOf, positions, STILL } from "./marks.ts";
import type { PlotKind } from "./plot.ts";
import { markTooltip, placeOf } from "./tooltip.ts";

const MAX_RADIUS_PX = 130;

export const piePlot: PlotKind<PartsTile> = (tile, results, page) => {
  const data = partsData(tile, results, page);
  if (data.undrawn) return undefined;
  const { locale } = page.view;
  const [series] = data.series;
  return {
    option({ paint, width, height }) {
      const radius = Math.min(width / 2, height / 2, MAX_RADIUS_PX) - 2;
      const isDonut = tile.type === "donut";
      const slices = positions(series).map((value, row) => ({
        name: String(row),
        value: value ?? 0,
        itemStyle: { color: paint.color(data.colors[row], opacityOf(data, row)) },
      }));
      const rest = { value: data.rest, itemStyle: { color: paint.color(NOT_SHOWN.color) }, tooltip: { show: false } };
      const ring = {
        type: "pie",
        ...STILL,
        radius: [isDonut ? radius * 0.64 : 0, radius],
        label: { show: false },
        itemStyle: { borderColor: paint.color("card"), borderWidth: 1.5, borderJoin: "round" },
        data: data.rest > 0 ? [...slices, rest] : slices,
      };
      const total = barLabeller([{ ...series, values: [data.total ?? null] }], locale)(data.total);
      const fontSize = Math.min(22, radius / 4.5);
      const figure = { color: paint.color("ink"), fontSize, fontWeight: 600, lineHeight: fontSize + 14 };
      const label = {
        position: "center",
        formatter: () => `{figure|${total}}\nTotal`,
        color: paint.color("muted"),
        fontSize: FONT_PX,
        rich: { figure },
      };
      const hub = {
        type: "pie",
        ...STILL,
        radius: radius * 0.6,
        label,
        itemStyle: { color: "transparent" },
        tooltip: markTooltip(
          {
            ...data,
            categories: [{ label: "Total", chosen: false }],
            series: [{ ...series, values: [data.total ?? null] }],
            columns: [],
          },
          locale,
          0,
        ),
        data: [1],
      };
      return { tooltip: markTooltip(data, locale), series: isDonut ? [ring, hub] : [ring] };
    },
    hitAt: (_chart, _point, mark) => ({ category: data.categories[placeOf(mark)] }),
  };
};
