import type { ChartTile, View } from "../compile/view.ts";
import { splitGrain } from "../engine/calendar.ts";
import type { Filter, Filters, Query, Result, Value } from "../engine/query.ts";
import { fieldOf } from "./fields.ts";
import { isCut } from "./markup.ts";
import { chosenMembers, entryOf } from "./selection.ts";
import type { PageContext } from "./tile.ts";

/** As many as the palette can tell apart. */
export const MAX_SERIES = 10;
export const MAX_PERIODS = 10_000;
const DEFAULT_LIMITS = { bar: 60, hbar: 30, line: 1000, area: 1000 };

/** The results of a chart, in the order of its queries. All but `axis` belong to a chart with a series. */
export interface ChartResults {
  axis: Result;
  pairs?: Result;
  series?: Result;
  otherBySeries?: Result;
}

export function chartResults([axis, allPairs, inOrder, largest, shownPairs, otherBySeries]: Result[]): ChartResults {
  if (!allPairs) return { axis };
  return { axis, pairs: shownPairs ?? allPairs, series: isCut(inOrder) ? largest : inOrder, otherBySeries };
}

/** Dates in the calendar's order, as against ranked by value. */
export function hasTimeAxis(tile: ChartTile, view: View): boolean {
  return !tile.sort && fieldOf(view, tile.x, tile.dataset).kind === "date";
}

/** The members that a chart highlights. It keeps the others in sight, so that the reader can click on. */
export function highlighted(tile: ChartTile, page: PageContext): Value[] {
  return tile.crossFilter ? chosenMembers(page.selection, tile.x) : [];
}

/** A query's filter replaces all of the page's on that dimension, at any grain, so those are carried along. */
function amended(filters: Filters, name: string, amend: (filter: Filter) => Filter): Filters {
  const { key } = splitGrain(name);
  const kept = Object.entries(filters).filter(([other]) => splitGrain(other).key === key);
  return { ...Object.fromEntries(kept), [name]: amend(entryOf(filters, name) ?? {}) };
}

function ownFilters(tile: ChartTile, page: PageContext): Filters | undefined {
  if (highlighted(tile, page).length === 0) return undefined;
  return amended(page.filters, tile.x, ({ in: _lifted, ...rest }) => rest);
}

export function chartQueries(tile: ChartTile, page: PageContext): Query[] {
  const { dataset, x, measures, series, other } = tile;
  const base = { dataset, measures, filters: ownFilters(tile, page) };
  const timeAxis = hasTimeAxis(tile, page.view);
  const limit = tile.limit ?? (timeAxis ? MAX_PERIODS : DEFAULT_LIMITS[tile.chart]);
  const byValue = tile.sort && `${measures[0]}:${tile.sort === "value-asc" ? "asc" : "desc"}`;
  // Newest first, so that a limit keeps the latest periods.
  const sort = timeAxis ? `${x}:desc` : byValue;
  const axis = { ...base, by: [x], sort, limit, other };
  if (!series) return [axis];
  return [
    axis,
    { ...base, by: [x, series], sort },
    { ...base, by: [series], measures: [], limit: MAX_SERIES },
    { ...base, by: [series], sort: `${measures[0]}:desc`, limit: MAX_SERIES },
  ];
}

/** Only when the pairs didn't fit in one result, or Other has to be split by series: both need the members shown. */
export function chartFollowUp(tile: ChartTile, results: Result[], page: PageContext): Query[] {
  const { axis, pairs, series } = chartResults(results);
  if (!tile.series || !pairs || !series || !(isCut(pairs) || axis.other)) return [];
  const members = (result: Result, name: string): Value[] => result.rows.map((row) => row[splitGrain(name).key]);
  const own = ownFilters(tile, page);
  const filters = { ...page.filters, ...own };
  const shown = members(axis, tile.x);
  const seriesShown = members(series, tile.series);
  const ofSeries = amended(filters, tile.series, (filter) => ({ ...filter, in: seriesShown }));
  const ask = (by: string[], amend: (filter: Filter) => Filter): Query => ({
    dataset: tile.dataset,
    measures: tile.measures,
    by,
    filters: { ...ofSeries, ...amended({ ...filters, ...ofSeries }, tile.x, amend) },
  });
  const shownPairs = ask([tile.x, tile.series], (filter) => (isCut(axis) ? { ...filter, in: shown } : filter));
  if (!axis.other) return [shownPairs];
  return [shownPairs, ask([tile.series], (filter) => ({ ...filter, not_in: [...(filter.not_in ?? []), ...shown] }))];
}
