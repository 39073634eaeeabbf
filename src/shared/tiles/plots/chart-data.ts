import { addBuckets } from "../../model/calendar.ts";
import type { MemberTile } from "../../model/plot-view.ts";
import type { Result, Value } from "../../model/query.ts";
import type { MeasureView } from "../../model/view.ts";
import { stepOf } from "../days.ts";
import { type Field, fieldOf, isCount, measureOf } from "../fields.ts";
import { type Figure, memberFormatter, OTHER } from "../format.ts";
import { isInHundredths } from "../format-number.ts";
import { cutNote } from "../markup.ts";
import { unrankedNote } from "../ranking.ts";
import { figureFinder, isCut, isUnavailable } from "../results.ts";
import { chosenMembers, sameMember } from "../selection.ts";
import type { PageContext } from "../tile.ts";
import { colorsOf, inMemberOrder } from "./colors.ts";
import { chartResults, hasTimeAxis, isComparing, MAX_PERIODS } from "./queries.ts";

export interface Category {
  label: string;
  /** Absent for Other. */
  member?: Value;
  /** Among the page's chosen members. */
  chosen: boolean;
}

export interface Series {
  label: string;
  /** Of the dimension that splits the measure, if one does. */
  member?: Value;
  measure: MeasureView;
  /** A custom property of the theme. A lone series has the accent, which among others could match one of theirs. */
  color: string;
  /** One for each category. */
  values: Value[];
  /** Its nulls may be figures that can't be exact, and not for want of records. */
  unavailable: boolean;
}

/** Something to read beside the series, with a figure for each category. */
export interface Column {
  label: string;
  figures: Figure[];
}

/** A chart as plain data, from which both its picture and its table of values are made. */
export interface ChartData {
  x: Field;
  timeAxis: boolean;
  /** Whether categories outside the selection are shown too. They are drawn faded. */
  comparing: boolean;
  categories: Category[];
  series: Series[];
  /** Series of one unit share a panel, and so an axis. */
  panels: Series[][];
  /** The measure that should have chosen which members are shown, if it could not. */
  unrankedBy?: string;
  columns?: Column[];
  /** The engine's figure over all members, shown or not. */
  total?: Value;
  /** A picture would mislead, so the table of values stands in its place. */
  undrawn?: boolean;
  notes: (string | false | undefined)[];
}

/** Every period from the first to the last, or undefined if they are too many to draw. */
function allPeriods(days: string[], x: Field): string[] | undefined {
  const step = stepOf(days, x.grain);
  const periods = days.slice(0, 1);
  while (periods.at(-1) !== days.at(-1)) {
    if (periods.length >= MAX_PERIODS) return undefined;
    periods.push(addBuckets(periods[periods.length - 1], step, 1));
  }
  return periods;
}

function timeMembers(newestFirst: Value[], x: Field): { members: Value[]; evenlySpaced: boolean } {
  const days = newestFirst.filter((member) => typeof member === "string").reverse();
  const periods = allPeriods(days, x);
  const undated = newestFirst.filter((member) => member === null);
  return { members: [...(periods ?? days), ...undated], evenlySpaced: periods !== undefined };
}

export function unitOf(measure: MeasureView): string {
  const { kind = isCount(measure) ? "count" : "number", currency } = measure.unit ?? {};
  return [kind, isInHundredths(measure.unit), currency].join();
}

function panelsOf(series: Series[]): Series[][] {
  const units = new Set(series.map(({ measure }) => unitOf(measure)));
  return [...units].map((unit) => series.filter(({ measure }) => unitOf(measure) === unit));
}

export function chartData(tile: MemberTile, results: Result[], page: PageContext): ChartData {
  const { view } = page;
  const { axis, pairs, series: seriesList, palette, otherBySeries } = chartResults(results);
  const x = fieldOf(view, tile.x, tile.dataset);
  const measures = tile.measures.map((key) => measureOf(view, key, tile.dataset));
  const timeAxis = hasTimeAxis(tile, view);
  const listed = tile.type === "funnel" ? tile.stages : axis.rows.map((row) => row[x.key]);
  const { members, evenlySpaced } = timeAxis ? timeMembers(listed, x) : { members: listed, evenlySpaced: true };

  const chosen = chosenMembers(page.selection, tile.x);
  const comparing = isComparing(tile, page);
  const label = memberFormatter(x, view.locale);
  const categories: Category[] = (axis.rows.length > 0 ? members : []).map((member) => ({
    label: label(member),
    member,
    chosen: chosen.some((candidate) => sameMember(candidate, member)),
  }));
  if (axis.other) {
    const taken = categories.some((category) => category.label.toLowerCase() === OTHER.toLowerCase());
    // A limit keeps the latest periods, so their Other came before them.
    categories.splice(timeAxis ? 0 : categories.length, 0, { label: taken ? "All the rest" : OTHER, chosen: false });
  }

  let series: Series[];
  if (tile.series && pairs && seriesList && palette) {
    const field = fieldOf(view, tile.series, tile.dataset);
    const [measure] = measures;
    const largest = seriesList.rows.map((row) => row[field.key]);
    const names = isCut(seriesList) ? largest : inMemberOrder(largest, field);
    const colors = colorsOf(names, field, palette);
    const pair = figureFinder(pairs, [x, field], measure);
    const other = otherBySeries && figureFinder(otherBySeries, [field], measure);
    const seriesLabel = memberFormatter(field, view.locale);
    series = names.map((name, index) => ({
      label: seriesLabel(name),
      member: name,
      measure,
      color: colors[index],
      unavailable: [pairs, otherBySeries].some((result) => result && isUnavailable(result, measure.key)),
      values: categories.map(({ member }) => (member === undefined ? (other?.(name) ?? null) : pair(member, name))),
    }));
  } else {
    series = measures.map((measure, place) => {
      // A limit cuts only the ends of a time axis, so a period missing between them is empty.
      const figure = figureFinder(axis, [x], measure);
      return {
        label: measure.label,
        measure,
        color: measures.length > 1 ? `series-${place}` : "accent",
        unavailable: isUnavailable(axis, measure.key),
        values: categories.map(({ member }) =>
          member === undefined ? (axis.other?.[measure.key] ?? null) : figure(member),
        ),
      };
    });
  }

  const end = tile.sort && (tile.sort === "value-desc" ? "top" : "bottom");
  const cut = cutNote(axis, timeAxis ? "latest" : (end ?? "first"), view.locale);
  const [first] = measures;
  const { unranked } = axis;
  const seriesUnranked = seriesList?.unranked;
  const seriesCut = seriesList && cutNote(seriesList, seriesUnranked ? "first" : "top", view.locale);
  const notes = [
    cut && `${cut}.`,
    unranked && unrankedNote(first.label),
    seriesCut && `${seriesCut} series${seriesUnranked ? ", which could not be ranked" : ""}.`,
    !evenlySpaced && "The dates span too many periods to draw, so those with no records are left out.",
    comparing && "Only the highlighted values are in the selection.",
  ];
  const unrankedBy = unranked && isCut(axis) ? first.label : undefined;
  // Empty axes would read as zeros. The table says `-`.
  const undrawn = series.every(({ unavailable, values }) => unavailable && values.every((value) => value === null));
  return { x, timeAxis, comparing, categories, series, panels: panelsOf(series), unrankedBy, undrawn, notes };
}
