import type { EChartsType } from "echarts/core";
import type { MemberTile } from "../../shared/model/plot-view.ts";
import type { Value } from "../../shared/model/query.ts";
import type { ChartData } from "../../shared/tiles/plots/chart-data.ts";
import { membersAt } from "../../shared/tiles/plots/values-table.ts";
import type { Hit, Mark } from "./plot.ts";

/** ECharts tells of a mark and of a point in two events. This joins them. */
export function onPointer(
  chart: EChartsType,
  type: "click" | "mousemove",
  handle: (point: number[], mark: Mark | undefined) => void,
): void {
  let mark: Mark | undefined;
  chart.on(type, (event) => {
    mark = event;
  });
  chart.getZr().on(type, ({ offsetX, offsetY }) =>
    queueMicrotask(() => {
      handle([offsetX, offsetY], mark);
      mark = undefined;
    }),
  );
}

/** The whole band of a category counts, so that a short bar is as easy to hit as a long one. */
export function bandAt(chart: EChartsType, point: number[], data: ChartData, horizontal: boolean = false): number {
  const gridIndex = data.panels.findIndex((_, place) => chart.containPixel({ gridIndex: place }, point));
  return gridIndex < 0 ? -1 : chart.convertFromPixel({ gridIndex }, point)[horizontal ? 1 : 0];
}

/** For marks whose `seriesName` is their place among the series. */
export function bandHit(
  chart: EChartsType,
  point: number[],
  mark: Mark | undefined,
  data: ChartData,
  horizontal: boolean = false,
): Hit {
  const index = bandAt(chart, point, data, horizontal);
  const series = mark?.dataIndex === index ? data.series[Number(mark.seriesName)] : undefined;
  return { category: data.categories[index], series };
}

/** A click opens the rows where the tile has `drill`, and else filters. */
export function clickAction(
  tile: MemberTile,
  { category, series }: Hit,
  element: Element,
  filter: (name: string, member: Value) => void,
): (() => void) | undefined {
  if (tile.drill !== undefined) {
    const members = category && membersAt(tile, category, series);
    const detail = { members, measure: series?.measure.key };
    return members && (() => element.dispatchEvent(new CustomEvent("islet:drill", { bubbles: true, detail })));
  }
  const bySeries = !tile.crossFilter && tile.type === "stacked" && tile.seriesFilter;
  const [name, member] = bySeries ? [tile.series, series?.member] : [tile.x, category?.member];
  return (bySeries || tile.crossFilter) && member !== undefined ? () => filter(name, member) : undefined;
}
