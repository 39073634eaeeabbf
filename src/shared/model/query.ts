/** A member or a figure. A number is a decimal string where a double would lose digits; a date is `YYYY-MM-DD`. */
export type Value = string | number | boolean | null;

/** The conditions that are present must all hold. */
export interface Filter {
  in?: Value[];
  not_in?: Value[];
  from?: string | number;
  to?: string | number;
  contains?: string;
}

/** By dimension. A key may carry a grain (`day:month`), and then its values name buckets. */
export type Filters = Record<string, Filter>;

export const GRAINS = ["day", "week", "month", "quarter", "year"] as const;
export type Grain = (typeof GRAINS)[number];

export const MAX_QUERIES = 256;
export const MAX_BY = 3;
export const MAX_LIMIT = 10_000;
export const MAX_FILTER_VALUES = 20_000;

export interface Query {
  dataset?: string;
  /** Dimensions, each with an optional grain. A result row names `day:month` as `day`. */
  by?: string[];
  measures?: string[];
  /** These replace the page's filters on the same dimensions; `{}` lifts one. */
  filters?: Filters;
  /** A measure or one of `by`, then `:asc` or `:desc`. Nulls come last either way. */
  sort?: string;
  limit?: number;
  other?: boolean;
  within?: Within[];
}

/** Narrows a query to the members that an earlier one shows, so that one request can break down a top N. */
export interface Within {
  /** How many places earlier that query stands. It has one `by`, and no `within`. */
  back: number;
  /** Narrows to the members that it leaves out. */
  other?: boolean;
}

export interface PageQuery {
  snapshot?: string;
  filters?: Filters;
  queries: Query[];
}

export interface Result {
  rows: Record<string, Value>[];
  total_rows: number;
  /** Present when it was asked for and `limit` left groups out. */
  other?: Record<string, Value>;
  ignored_filters?: string[];
  unavailable?: { measure: string; reason: string }[];
  /** The figure of `sort` is unavailable for some groups, so the order is no true ranking. */
  unranked?: true;
  /** The period that each stock read, where it is the same for all rows. Null: none passes the filters. */
  periods?: { measure: string; dimension: string; period: Value }[];
  /** The dataset's first data is still on its way, so there are no rows. */
  updating?: true;
}

/** The body of a `/query` answer. */
export interface PageAnswer {
  snapshot: string;
  refreshed_at: string;
  results: Result[];
}

/** What a reader may see: filters that apply before all others and can't be lifted. */
export interface Grant {
  filters: Filters;
}

export const FULL_ACCESS: Grant = { filters: {} };

export function narrows({ filters }: Grant): boolean {
  return Object.keys(filters).length > 0;
}
