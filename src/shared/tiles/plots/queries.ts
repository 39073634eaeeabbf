import type { MemberTile } from "../../model/plot-view.ts";
import type { Filters, Query, Result } from "../../model/query.ts";
import { MAX_LIMIT } from "../../model/query.ts";
import type { View } from "../../model/view.ts";
import { fieldOf } from "../fields.ts";
import { amended } from "../query-filters.ts";
import { chosenMembers, hasFilterTile } from "../selection.ts";
import type { PageContext } from "../tile.ts";
import { MAX_SERIES, paletteQuery } from "./colors.ts";

export const MAX_PERIODS = MAX_LIMIT;
const DEFAULT_LIMITS = {
  bar: 60,
  hbar: 30,
  line: 1000,
  area: 1000,
  combo: 60,
  scatter: 1000,
  pie: MAX_SERIES,
  donut: MAX_SERIES,
  treemap: 60,
  waterfall: 30,
  funnel: MAX_LIMIT,
};

/** The results of a chart, in the order of its queries. All but the first belong to a chart with a series. */
export interface ChartResults {
  axis: Result;
  pairs?: Result;
  series?: Result;
  palette?: Result;
  otherBySeries?: Result;
}

export function chartResults([axis, series, palette, pairs, otherBySeries]: Result[]): ChartResults {
  return { axis, series, palette, pairs, otherBySeries };
}

/** Dates in the calendar's order, as against ranked by value. */
export function hasTimeAxis(tile: MemberTile, view: View): boolean {
  return !tile.sort && tile.type !== "funnel" && fieldOf(view, tile.x, tile.dataset).kind === "date";
}

/**
 * Whether a chart highlights the chosen members and keeps the others in sight, so that the reader can click on. It obeys
 * the filter like any tile where a limit could hide them, or where a menu promises to narrow the whole page.
 */
export function isComparing(tile: MemberTile, page: PageContext): boolean {
  if (!tile.crossFilter || tile.limit !== undefined || hasFilterTile(page.view, tile.x)) return false;
  return chosenMembers(page.selection, tile.x).length > 0;
}

function ownFilters(tile: MemberTile, page: PageContext): Filters | undefined {
  if (!isComparing(tile, page)) return undefined;
  return amended(page.filters, tile.x, ({ in: _lifted, ...rest }) => rest);
}

export function axisQuery(tile: MemberTile, page: PageContext): Query {
  const { dataset, x, measures, other } = tile;
  const timeAxis = hasTimeAxis(tile, page.view);
  const shape = "chart" in tile ? tile.chart : tile.type;
  const limit = tile.limit ?? (timeAxis && shape !== "hbar" ? MAX_PERIODS : DEFAULT_LIMITS[shape]);
  const byValue = tile.sort && `${measures[0]}:${tile.sort === "value-asc" ? "asc" : "desc"}`;
  // Newest first, so that a limit keeps the latest periods.
  const sort = timeAxis ? `${x}:desc` : byValue;
  return { dataset, measures, filters: ownFilters(tile, page), by: [x], sort, limit, other };
}

export function chartQueries(tile: MemberTile, page: PageContext): Query[] {
  const { dataset, x, measures, series } = tile;
  const axis = axisQuery(tile, page);
  if (!series) return [axis];
  const base = { dataset, measures, filters: axis.filters };
  const queries: Query[] = [
    // All pairs on show must fit in one result.
    { ...axis, limit: Math.min(axis.limit ?? MAX_LIMIT, MAX_LIMIT / MAX_SERIES) },
    { ...base, by: [series], sort: `${measures[0]}:desc`, limit: MAX_SERIES },
    paletteQuery(tile, series, page),
    { ...base, by: [x, series], within: [{ back: 3 }, { back: 2 }] },
  ];
  return axis.other
    ? [...queries, { ...base, by: [series], within: [{ back: 4, other: true }, { back: 3 }] }]
    : queries;
}
