import type { DataTile } from "./data-tile.ts";

export type GridTile = KpiTile | TableTile | MatrixTile | DrilldownTile;

export type Comparison = "previous_period" | "previous_year";

export interface KpiTile extends DataTile {
  type: "kpi";
  measure: string;
  /** A date dimension with its grain, of which the latest bucket is shown. */
  period?: string;
  compare?: Comparison;
  /** With `compare` and no `period`: the date dimension whose selected range is compared. */
  range?: string;
}

interface ListingTile extends DataTile {
  /** The dimensions on which a click on a member filters the page. */
  crossFilters?: string[];
}

export interface TableTile extends ListingTile {
  type: "table";
  /** Up to three dimensions, each with an optional grain. */
  by: string[];
  measures: string[];
  /** As a query's. */
  sort?: string;
  limit?: number;
  other: boolean;
  /** What the reader may change. */
  viewer?: ("sort" | "limit")[];
}

export interface MatrixTile extends ListingTile {
  type: "matrix" | "heatmap";
  rows: string;
  cols: string;
  measure: string;
  /** `row` ends each row in its total, and `col` each column. */
  subtotals: "both" | "row" | "col" | "none";
  /** Counts rows. */
  limit?: number;
  color?: "heat" | "diverging";
}

export interface DrilldownTile extends ListingTile {
  type: "drilldown";
  levels: string[];
  measure: string;
  topN?: number;
  other: boolean;
  total: boolean;
}
