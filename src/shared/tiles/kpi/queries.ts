import { isDay } from "../../model/calendar.ts";
import type { KpiTile } from "../../model/grid-view.ts";
import type { Query } from "../../model/query.ts";
import { bucketOf, DayFilter, type Span, sameSpan } from "../days.ts";
import { type Field, fieldOf } from "../fields.ts";
import { lifted } from "../query-filters.ts";
import type { PageContext } from "../tile.ts";
import { BUCKETS_IN_YEAR, baseOfBucket, baseOfRange, partLeft, selectedRange } from "./periods.ts";

/** The most buckets in a sparkline. */
export const TREND_LENGTH = { day: 30, week: 26, month: 13, quarter: 12, year: 10 };

/** Enough to tell whether a dataset's dates are days, or names for months. */
const LAST_DAYS = 14;

/** Everything that a KPI asks, in the order of its queries. */
export interface KpiPlan {
  /** The figure, or with a `period` its latest buckets. */
  shown: Query;
  /** The dataset's last days, under no filter. */
  lastDays?: Query;
  /** Its first day, if there is a base that could begin before it. */
  firstDay?: Query;
  /** Whole buckets, whatever the filters say of the date. */
  history?: Query;
  /** Each is asked for by itself. */
  bases: Span[];
}

export function dateField(tile: KpiTile, { view }: PageContext): Field | undefined {
  const name = tile.period ?? tile.range;
  return name === undefined ? undefined : fieldOf(view, name, tile.dataset);
}

export function spanQuery({ dataset, measure }: KpiTile, { key }: Field, span: Span): Query {
  return { dataset, measures: [measure], filters: { [key]: { ...span } } };
}

/** A range cuts only the buckets at its ends, so their bases are asked for before it is known which bucket is the latest. */
function basesOfCutBuckets(tile: KpiTile, field: Field, page: PageContext): Span[] {
  const ends = Object.values(new DayFilter(field.key, page).bounds).filter((day) => day !== undefined);
  const starts = new Set(ends.map((day) => bucketOf(day, field.grain, page.view).from));
  return [...starts].flatMap((start) => {
    const bucket = bucketOf(start, field.grain, page.view);
    const part = partLeft(bucket, field, page);
    return part && !sameSpan(part, bucket) ? baseOfBucket(part, tile, field.grain, page.view) : [];
  });
}

export function isOnCalendar({ from, to }: Span): boolean {
  return isDay(from) && isDay(to);
}

export function kpiPlan(tile: KpiTile, page: PageContext): KpiPlan {
  const { dataset, compare } = tile;
  const figure = { dataset, measures: [tile.measure] };
  const field = dateField(tile, page);
  if (!field) return { shown: figure, bases: [] };

  const { key, name, grain } = field;
  const filters = lifted(page.filters);
  const lastDays = { dataset, measures: [], by: [key], sort: `${key}:desc`, limit: LAST_DAYS, filters };
  const firstDay = { ...lastDays, sort: `${key}:asc`, limit: 1 };
  if (tile.period === undefined) {
    const range = selectedRange(field, page);
    return {
      shown: figure,
      lastDays,
      firstDay,
      bases: range ? [baseOfRange(range, tile, page.view)].filter(isOnCalendar) : [],
    };
  }

  const shown = { ...figure, by: [name], sort: `${name}:desc`, limit: TREND_LENGTH[grain] };
  if (!compare) return { shown, lastDays, bases: [] };
  const { to } = new DayFilter(key, page).bounds;
  const limit = 3 + (compare === "previous_year" ? BUCKETS_IN_YEAR[grain] : 1);
  const history = { ...shown, limit, filters: { [name]: to === undefined ? {} : { to } } };
  return { shown, lastDays, firstDay, history, bases: basesOfCutBuckets(tile, field, page).filter(isOnCalendar) };
}

export function kpiQueries(tile: KpiTile, page: PageContext): Query[] {
  const { shown, lastDays, firstDay, history, bases } = kpiPlan(tile, page);
  const field = dateField(tile, page);
  const ofBases = field ? bases.map((span) => spanQuery(tile, field, span)) : [];
  return [shown, lastDays, firstDay, history, ...ofBases].filter((query) => query !== undefined);
}
