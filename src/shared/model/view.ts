import type { DataTile } from "./data-tile.ts";
import type { GridTile } from "./grid-view.ts";
import type { PlotTile } from "./plot-view.ts";
import type { Filter, Filters, Value } from "./query.ts";

export const AGGREGATES = [
  "sum",
  "count",
  "min",
  "max",
  "avg",
  "count_distinct",
  "median",
  "percentile_cont",
  "percentile_disc",
  "stddev",
  "variance",
  "mode",
] as const;
export type Aggregate = (typeof AGGREGATES)[number];

export const COUNTS: Aggregate[] = ["count", "count_distinct"];
/** Their figures have their column's type, so those of exact numbers are exact. */
export const KEEP_TYPE: Aggregate[] = ["sum", "min", "max", "mode", "percentile_disc"];

export const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"] as const;
export type Weekday = (typeof WEEKDAYS)[number];

/** What a member or a figure is, for comparing and formatting. */
export type ValueKind = "text" | "boolean" | "number" | "date";

/** All that a reader may learn of a dashboard. It has no place for SQL or `intent`. */
export interface View {
  title: string;
  description?: string;
  locale: string;
  timezone: string;
  weekStart: Weekday;
  layout: { maxWidth?: number };
  theme: {
    accent?: string;
    font?: string;
    density?: "comfortable" | "compact";
    mode?: "light" | "dark" | "auto";
    css?: string;
  };
  /** It opens only by a viewer token. */
  private?: true;
  /** The first is the default. */
  datasets: DatasetView[];
  tiles: Tile[];
}

export interface DatasetView {
  key: string;
  dimensions: DimensionView[];
  measures: MeasureView[];
  /** The snapshot's tables that answer it. With both, `rows` is read only for what the lattice can't give. */
  tables: { rows?: string; lattice?: string };
  /** Its tables travel in the page, and the browser answers from them. */
  inFile: boolean;
  /** `rows` holds its records, which readers may see. */
  exposesRecords: boolean;
  /** The dimensions whose members every viewer token must name. */
  rowFilter?: string[];
  /** Its author has said that every reader may see all of it. */
  shared?: true;
}

/** The lattice's dimension that is 1 where a cell rolls this one up, and else 0. */
export function flagOf(dimension: string): string {
  return `__g_${dimension}`;
}

export interface DimensionView {
  key: string;
  label: string;
  kind: ValueKind;
  domains?: Value[];
  buckets?: number;
}

export interface Unit {
  kind: "currency" | "percent" | "count" | "number";
  scale?: "cents" | "units" | "fraction" | "points";
  currency?: string;
  decimals?: number;
  compact?: boolean;
}

export interface MeasureView {
  key: string;
  label: string;
  kind: ValueKind;
  unit?: Unit;
  /** Its figures are timestamps, as ISO text. Those that have a zone are shown in this one. */
  moment?: { timeZone?: string };
  formula: Formula;
}

/** Every measure as a tree over aggregates: a ratio is a division, and the measures that it names are written out. */
export type Formula =
  AggregateTerm | { op: "number"; value: number } | { op: "+" | "-" | "*" | "/"; left: Formula; right: Formula };

export function termsOf(formula: Formula): AggregateTerm[] {
  if (formula.op === "number") return [];
  return formula.op === "aggregate" ? [formula] : [...termsOf(formula.left), ...termsOf(formula.right)];
}

export function mapTerms(formula: Formula, change: (term: AggregateTerm) => AggregateTerm): Formula {
  if (formula.op === "number") return formula;
  if (formula.op === "aggregate") return change(formula);
  return { op: formula.op, left: mapTerms(formula.left, change), right: mapTerms(formula.right, change) };
}

export function isCountTerm({ agg, addsCounts = false }: AggregateTerm): boolean {
  return COUNTS.includes(agg) || addsCounts;
}

export interface AggregateTerm {
  op: "aggregate";
  agg: Aggregate;
  /** One of the extract's `columns`. Absent for a count of records. */
  column?: string;
  /** From 0 to 1, for `percentile_cont` and `percentile_disc`. */
  percentile?: number;
  where?: Filters;
  /** `all` ignores the reader's filters and the grouping. */
  scope?: "all";
  /** The column holds counts, so this `sum` is 0 over no rows. */
  addsCounts?: boolean;
  stock?: Stock;
  cell?: LatticeCell;
  /** The author's `agg`, where `agg` is another that reads figures which are aggregated already. */
  declared?: Aggregate;
}

/** A level, which reads one period. One that adds up all periods is an ordinary term. */
export interface Stock {
  reads: "last" | "first";
  /** A dimension. With none, a figure that rolls anything up is unavailable. */
  period?: string;
  /** The author didn't name the period, so it is none if its days turn out to hold several instants. */
  assumed?: boolean;
}

/** Where the lattice has a term's figure. */
export interface LatticeCell {
  column: string;
  /** How several cells make one figure, if they can. */
  combine?: "sum" | "min" | "max";
  /** It is 0 where there is no cell. */
  counts: boolean;
}

/** All that readers learn of a check: never its SQL, bounds or values. */
export interface PassedCheck {
  dataset: string;
  /** A measure, or for `max_age` a dimension. Absent for `joins`. */
  subject?: string;
  kind: "equals_sql" | "min" | "max" | "max_change" | "max_age" | "joins";
}

export type Tile = PlotTile | GridTile | FilterTile | TextTile | CustomTile;

/** The author's own markup and script, which run in the page's sandbox. */
export interface CustomTile extends DataTile {
  type: "custom";
  reads: string[];
  html?: string;
  js?: string;
  /** It is the spec's `look`, and has no card around it. */
  bare?: boolean;
}

export interface FilterTile {
  type: "filter";
  w: number;
  /** The dataset whose members the menu lists. The filter reaches every dataset with the dimension. */
  dataset: string;
  dimension: string;
  label: string;
  select: "single" | "multi" | "range";
  default?: Filter | RelativeWindow;
}

/** `last 30 days`: complete units before today in the view's time zone. */
export interface RelativeWindow {
  last: number;
  unit: "day" | "week" | "month" | "quarter" | "year";
}

export interface TextTile {
  type: "text";
  w: number;
  title?: string;
  /** The author's Markdown, rendered with raw HTML and unsafe links escaped. */
  html: string;
}
