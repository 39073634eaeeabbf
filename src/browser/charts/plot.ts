import type { EChartsCoreOption, EChartsType } from "echarts/core";
import type { Result } from "../../shared/model/query.ts";
import type { Tile } from "../../shared/model/view.ts";
import type { Category, Series } from "../../shared/tiles/plots/chart-data.ts";
import type { PageContext } from "../../shared/tiles/tile.ts";
import type { Paint } from "./paint.ts";

export interface Canvas {
  paint: Paint;
  width: number;
  height: number;
}

/** A mark as ECharts names it. */
export interface Mark {
  seriesName?: string;
  dataIndex: number;
  name: string;
}

/** What the pointer is on. */
export interface Hit {
  category?: Category;
  series?: Series;
}

/** The picture of one tile. */
export interface Plot {
  option(canvas: Canvas): EChartsCoreOption;
  hitAt(chart: EChartsType, point: number[], mark: Mark | undefined): Hit;
}

/** Undefined where there is nothing to draw, and the table of values should stay. */
export type PlotKind<T extends Tile> = (tile: T, results: Result[], page: PageContext) => Plot | undefined;
