import type { KpiTile } from "../../model/grid-view.ts";
import type { Grain, Query, Result, Value } from "../../model/query.ts";
import { bucketOf, type Span, sameSpan } from "../days.ts";
import type { Field } from "../fields.ts";
import { isCut, isUnavailable } from "../results.ts";
import type { PageContext } from "../tile.ts";
import { baseOfBucket, baseOfRange, isOver, partLeft, selectedRange } from "./periods.ts";
import { dateField, isOnCalendar, kpiPlan, spanQuery } from "./queries.ts";

/** The days that a KPI's figure covers. */
export interface KpiPeriod {
  grain: Grain;
  /** Of the dataset's own dates. */
  stored: Grain;
  /** The bucket, or the selected range. */
  whole: Span;
  /** What the filters leave of it. Undefined if those days are not in a row. */
  part?: Span;
  over: boolean;
  /** The dataset's last day, if that comes before the period's. */
  dataEnds?: string;
}

export interface KpiBase {
  span: Span;
  /** Undefined: not in the results, so not known. */
  value?: Value;
  /** Its null may be a figure that can't be exact, and not for want of records. */
  unavailable?: boolean;
  /** The dataset's first day, if that comes after the base's. */
  dataStarts?: string;
}

export interface KpiData {
  value: Value;
  period?: KpiPeriod;
  base?: KpiBase;
}

/** The grain of the buckets that the dataset's dates stand for: a statement that truncates them gives only first days. */
function storedGrain(results: Result[], { key, grain }: Field, { view }: PageContext): Grain {
  const [shown, lastDays, , history] = results.map(({ rows }) => rows.map((row) => row[key]));
  const seen = grain === "day" ? [...shown, ...lastDays, ...(history ?? [])] : lastDays;
  const days = [...new Set(seen.filter((day) => typeof day === "string"))];
  const startAll = (of: Grain): boolean => days.every((day) => bucketOf(day, of, view).from === day);
  const candidates: Grain[] = grain === "day" ? ["month"] : [grain, "month"];
  return (days.length > 1 && candidates.find(startAll)) || "day";
}

function findBase(span: Span, tile: KpiTile, field: Field, results: Result[], page: PageContext): KpiBase {
  const plan = kpiPlan(tile, page);
  const rest = results.slice(3);
  const history = plan.history && rest.shift();
  const read = (result: Result, row?: Record<string, Value>): KpiBase => ({
    span,
    value: row?.[tile.measure] ?? null,
    unavailable: row !== undefined && isUnavailable(result, tile.measure),
  });

  const place = plan.bases.findIndex((asked) => sameSpan(asked, span));
  // A follow-up's result comes after those of the plan.
  const own = rest[place < 0 ? plan.bases.length : place];
  if (own) return read(own, own.rows[0]);
  if (!history || !sameSpan(span, bucketOf(span.from, field.grain, page.view))) return { span };
  const row = history.rows.find((each) => each[field.key] === span.from);
  const oldest = history.rows.at(-1)?.[field.key];
  const covered = !isCut(history) || oldest === null || String(oldest) <= span.from;
  return covered ? read(history, row) : { span };
}

export function kpiData(tile: KpiTile, results: Result[], page: PageContext): KpiData {
  const { view } = page;
  const [{ rows }, lastDays, firstDay] = results;
  const value = rows[0]?.[tile.measure] ?? null;
  const named = dateField(tile, page);
  if (!named) return { value };

  const bucketed = tile.period !== undefined;
  const stored = storedGrain(results, named, page);
  const field = named.grain === "day" ? { ...named, grain: stored } : named;
  const latest = rows[0]?.[field.key];
  const bucket = typeof latest === "string" ? bucketOf(latest, field.grain, view) : undefined;
  const whole = bucketed ? bucket : selectedRange(field, page);
  // Records with no date are in no period.
  if (!whole) return { value: bucketed ? null : value };

  const part = bucketed && stored !== field.grain ? partLeft(whole, field, page) : whole;
  const lastDay = lastDays.rows[0]?.[field.key];
  const last = typeof lastDay === "string" ? bucketOf(lastDay, stored, view).to : undefined;
  const dataEnds = last !== undefined && last < (part ?? whole).to ? last : undefined;
  const period = { grain: field.grain, stored, whole, part, over: isOver(part ?? whole, field, view), dataEnds };
  if (!tile.compare || !part) return { value, period };
  const span = bucketed ? baseOfBucket(part, tile, field.grain, view) : baseOfRange(part, tile, view);
  if (!isOnCalendar(span)) return { value, period };
  const first = firstDay.rows[0]?.[field.key];
  const dataStarts = typeof first === "string" && first > span.from ? first : undefined;
  return { value, period, base: { ...findBase(span, tile, field, results, page), dataStarts } };
}

/** Only a filter that names dates one by one can put the base out of the first request's reach. */
export function kpiFollowUp(tile: KpiTile, results: Result[], page: PageContext): Query[] {
  const field = dateField(tile, page);
  const { base } = kpiData(tile, results, page);
  return field && base && base.value === undefined ? [spanQuery(tile, field, base.span)] : [];
}
