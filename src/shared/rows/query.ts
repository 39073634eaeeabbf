import type { Filters, Value } from "../model/query.ts";
import type { ValueKind } from "../model/view.ts";

export const DEFAULT_ROWS = 1000;
export const MAX_PAGE_ROWS = 10_000;
/** How far into a sorted list a page may reach, and the most rows of a sorted CSV. */
export const MAX_SORTED_ROWS = 100_000;

export interface RowsQuery {
  snapshot?: string;
  dataset?: string;
  filters?: Filters;
  /** More filters, all of which hold too. They may name a dimension again. */
  and?: Filters[];
  /** A column, then `:asc` or `:desc`. Nulls come last either way. */
  sort?: string;
  limit?: number;
  offset?: number;
}

export interface RowsResult {
  columns: { name: string; kind: ValueKind }[];
  rows: Record<string, Value>[];
  total_rows: number;
  ignored_filters?: string[];
}
