import type { MemberTile } from "../compile/plot-view.ts";
import type { View } from "../compile/view.ts";
import { MAX_LIMIT } from "../engine/budgets.ts";
import { splitGrain } from "../engine/calendar.ts";
import type { Filter, Filters, Query, Result, Value } from "../engine/query.ts";
import { MAX_SERIES, paletteQuery } from "./chart-colors.ts";
import { fieldOf } from "./fields.ts";
import { isCut } from "./markup.ts";
import { chosenMembers, entryOf, hasFilterTile } from "./selection.ts";
import type { PageContext } from "./tile.ts";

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

export function chartResults([axis, pairs, series, palette, ...later]: Result[]): ChartResults {
  if (!pairs) return { axis };
  const otherBySeries = axis.other && later.shift();
  if (later.length === 0) return { axis, pairs, series, palette, otherBySeries };
  const rows = later.flatMap((part) => part.rows);
  const total_rows = later.reduce((count, part) => count + part.total_rows, 0);
  const unavailable = later.flatMap((part) => part.unavailable ?? []);
  return { axis, pairs: { rows, total_rows, unavailable }, series, palette, otherBySeries };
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

/** A query's filter replaces all of the page's on that dimension, at any grain, so those are carried along. */
export function amended(filters: Filters, name: string, amend: (filter: Filter) => Filter): Filters {
  const { key } = splitGrain(name);
  const kept = Object.entries(filters).filter(([other]) => splitGrain(other).key === key);
  return { ...Object.fromEntries(kept), [name]: amend(entryOf(filters, name) ?? {}) };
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
  const { filters, sort } = axis;
  const base = { dataset, measures, filters };
  return [
    axis,
    { ...base, by: [x, series], sort },
    { ...base, by: [series], sort: `${measures[0]}:desc`, limit: MAX_SERIES },
    paletteQuery(tile, series, page),
  ];
}

/** Other by series, and the pairs on show if all pairs didn't fit in one result. Both need to know what is shown. */
export function chartFollowUp(tile: MemberTile, results: Result[], page: PageContext): Query[] {
  const { axis, pairs, series } = chartResults(results);
  const { dataset, measures, x, series: split } = tile;
  if (!split || !pairs || !series) return [];
  const members = (result: Result, name: string): Value[] => result.rows.map((row) => row[splitGrain(name).key]);
  const [shown, allSeries] = [members(axis, x), members(series, split)];
  const filters = { ...page.filters, ...ownFilters(tile, page) };

  function ask(by: string[], someSeries: Value[], onX: (filter: Filter) => Filter): Query {
    const onSeries = amended(filters, by[by.length - 1], (filter) => ({ ...filter, in: someSeries }));
    return { dataset, measures, by, filters: { ...onSeries, ...amended({ ...filters, ...onSeries }, x, onX) } };
  }

  const queries: Query[] = [];
  if (axis.other) {
    queries.push(ask([split], allSeries, (filter) => ({ ...filter, not_in: [...(filter.not_in ?? []), ...shown] })));
  }
  const seriesAtOnce = Math.floor(MAX_LIMIT / shown.length);
  for (let start = 0; isCut(pairs) && start < allSeries.length; start += seriesAtOnce) {
    const someSeries = allSeries.slice(start, start + seriesAtOnce);
    queries.push(ask([x, split], someSeries, (filter) => (isCut(axis) ? { ...filter, in: shown } : filter)));
  }
  return queries;
}
