import type { DataTile } from "./data-tile.ts";
import type { Value } from "./query.ts";

export type PlotTile = MemberTile | GaugeTile;

export type MemberTile = ChartTile | StackedTile | ComboTile | PartsTile | ScatterTile | FunnelTile;

export type Mark = "bar" | "line" | "area";
export type ValueOrder = "value-desc" | "value-asc";

/** A picture with marks for each member of `x`. */
interface MemberPlot extends DataTile {
  x: string;
  measures: string[];
  /** Splits the one measure. */
  series?: string;
  sort?: ValueOrder;
  limit?: number;
  other: boolean;
  crossFilter: boolean;
}

export interface ChartTile extends MemberPlot {
  type: "chart";
  chart: Mark | "hbar";
  /** What the reader may change. */
  viewer?: ("sort" | "limit")[];
}

export interface StackedTile extends MemberPlot {
  type: "stacked";
  chart: "bar" | "area";
  series: string;
  percent: boolean;
  /** A click on a part filters by its series, where it doesn't by `x`. */
  seriesFilter: boolean;
}

export interface ComboTile extends MemberPlot {
  type: "combo";
  /** For each of the two measures. */
  marks: Mark[];
  /** Both are read from one axis. */
  axisSync: boolean;
}

export interface PartsTile extends MemberPlot {
  type: "pie" | "donut" | "treemap" | "waterfall";
}

/** `x` is the dimension of the points, and the measures are across and then up. */
export interface ScatterTile extends MemberPlot {
  type: "scatter";
}

export interface FunnelTile extends MemberPlot {
  type: "funnel";
  stages: Value[];
}

/** The bounds are in the measure's own terms, before its unit's scale. */
export interface GaugeTile extends DataTile {
  type: "gauge";
  measures: string[];
  min: number;
  max: number;
  target?: number;
}
