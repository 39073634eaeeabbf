import type { EChartsCoreOption, EChartsType } from "echarts/core";
import type { Tile } from "../../shared/compile/view.ts";
import type { Result, Value } from "../../shared/engine/query.ts";
import type { PageContext } from "../../shared/tiles/tile.ts";
import type { Paint } from "./paint.ts";

export interface Canvas {
  paint: Paint;
  width: number;
  height: number;
}

/** The picture of one tile. */
export interface Plot {
  option(canvas: Canvas): EChartsCoreOption;
  /** What a click at this point filters by. */
  pickAt(chart: EChartsType, point: number[]): { name: string; member: Value } | undefined;
}

/** Undefined where there is nothing to draw, and the table of values should stay. */
export type PlotKind<T extends Tile> = (tile: T, results: Result[], page: PageContext) => Plot | undefined;
