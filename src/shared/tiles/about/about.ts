import { html } from "hono/html";
import type { Result } from "../../model/query.ts";
import { type DatasetView, type MeasureView, type PassedCheck, termsOf } from "../../model/view.ts";
import { capitalised } from "../../words.ts";
import { groupingAsked, measuresAsked } from "../asked.ts";
import { periodsRead } from "../caveats.ts";
import { datasetOf, fieldLabel, fieldOf, findField, measureOf } from "../fields.ts";
import type { FigureTile } from "../figure-tile.ts";
import { describeChoice } from "../filter.ts";
import { formatMoment } from "../format.ts";
import { asViewed } from "../plots/chart-viewer.ts";
import { isComparing } from "../plots/queries.ts";
import type { Html, PageContext } from "../tile.ts";
import { definitionOf, measureBehind } from "./definition.ts";
import { kpiPeriodLines, pathLines } from "./tile-lines.ts";

export interface Subject {
  tile: FigureTile;
  /** One of the tile's measures. Without it, all of them. */
  measure?: string;
  results: Result[];
  page: PageContext;
}

/** Of the snapshot on screen. */
export interface Provenance {
  refreshedAt: string | null;
  /** Undefined until its status has been read. */
  checks: PassedCheck[] | undefined;
}

const CHECK_WORDS: Record<PassedCheck["kind"], (subject: string) => string> = {
  equals_sql: (subject) => `${subject}, unfiltered, agrees with a separate calculation.`,
  min: (subject) => `${subject}, unfiltered, is not below its expected minimum.`,
  max: (subject) => `${subject}, unfiltered, is not above its expected maximum.`,
  max_change: (subject) => `${subject}, unfiltered, moved no more than expected since the refresh before.`,
  max_age: (subject) => `The latest ${subject} was recent enough.`,
  joins: () => "Combining its tables repeats no record by accident.",
};

/** The checks on a measure, on the measures that it is made of, and on its dataset as a whole. */
function checkLines(measure: MeasureView, dataset: DatasetView, checks: PassedCheck[]): string[] {
  const covered = [measure, ...termsOf(measure.formula).flatMap((term) => measureBehind(term, dataset) ?? [])];
  const lines = checks.flatMap(({ dataset: key, kind, subject }) => {
    const named = (kind === "max_age" ? dataset.dimensions : covered).find((each) => each.key === subject);
    return key === dataset.key && (named || kind === "joins") ? CHECK_WORDS[kind](named?.label ?? "") : [];
  });
  return lines.length > 0 ? [...new Set(lines)] : ["None."];
}

/** The page's filters, by whether they narrow this measure on this tile. */
function sortFilters(measure: MeasureView, { tile, page }: Subject): { applied: string[]; missed: string[] } {
  const terms = termsOf(measure.formula);
  const whyNot = (name: string): string | undefined => {
    if (!findField(page.view, name, tile.dataset)) return "this data does not have it";
    if (terms.every(({ scope }) => scope)) return "this number covers all the data";
    const highlights =
      "x" in tile && name === tile.x && isComparing(tile.type === "chart" ? asViewed(tile, page) : tile, page);
    return highlights ? "this chart highlights it, and shows the rest too" : undefined;
  };
  const names = Object.keys(page.filters);
  return {
    applied: names.filter((name) => !whyNot(name)),
    missed: names.filter(whyNot).map((name) => `${filterLine(name, page)} (${whyNot(name)})`),
  };
}

function filterLine(name: string, page: PageContext): string {
  return `${fieldLabel(fieldOf(page.view, name))}: ${describeChoice(name, page)?.full}`;
}

function periodLines(measure: MeasureView, applied: string[], { tile, results, page }: Subject): string[] {
  const { view } = page;
  const terms = termsOf(measure.formula);
  const read = periodsRead(tile, measure.key, results, page);
  const ofKpi = kpiPeriodLines(tile, results, page);
  const ofStock = read ? [`${capitalised(read)}.`] : [];
  if (terms.length > 0 && terms.every(({ stock }) => stock)) {
    const grouped = groupingAsked(tile, page).some(
      (name) => fieldOf(view, name, tile.dataset).key === terms[0].stock?.period,
    );
    if (read || ofKpi.length > 0) return [...ofKpi, ...ofStock];
    return [grouped ? "Each period by itself." : "Not known while no figure is shown."];
  }
  const dated = applied.filter((name) => fieldOf(view, name, tile.dataset).kind === "date");
  const hasDates = datasetOf(view, tile.dataset).dimensions.some(({ kind }) => kind === "date");
  const unfiltered = hasDates
    ? "Not narrowed by a date filter."
    : "Whatever its data covers. It has no dates to filter by.";
  const narrowed = [...ofKpi, ...dated.map((name) => filterLine(name, page))];
  const ofFlow = narrowed.length > 0 ? narrowed : [unfiltered];
  return [...ofFlow, ...(read ? [`Levels ${read}.`] : [])];
}

function entry(term: string, lines: string[]): Html | false {
  return lines.length > 0 && html`<dt>${term}</dt><dd>${lines.map((line) => html`<p>${line}</p>`)}</dd>`;
}

function aboutMeasure(key: string, subject: Subject, { refreshedAt, checks }: Provenance): Html {
  const { tile, results, page } = subject;
  const { view } = page;
  const [dataset, measure] = [datasetOf(view, tile.dataset), measureOf(view, key, tile.dataset)];
  const { applied, missed } = sortFilters(measure, subject);
  const reasons = results.flatMap(({ unavailable = [] }) => unavailable.filter((each) => each.measure === key));
  const filters = [...applied.map((name) => filterLine(name, page)), ...pathLines(tile, page)];
  return html`<section><h3>${measure.label}</h3><dl>${[
    entry("What it is", definitionOf(measure, dataset, view)),
    entry("Shown as -", [...new Set(reasons.map(({ reason }) => reason))]),
    entry("Filters", filters.length > 0 ? filters : ["None."]),
    entry("Not filtered by", missed),
    ...(results.some(({ updating }) => updating)
      ? [entry("Refreshed", ["Its first data is on its way."])]
      : [
          entry("Period", periodLines(measure, applied, subject)),
          entry("Refreshed", refreshedAt ? [formatMoment(refreshedAt, view)] : []),
          entry("Checks passed", checks ? checkLines(measure, dataset, checks) : ["Not known yet."]),
        ]),
  ]}</dl></section>`;
}

/** What a reader may learn of a tile's figures. It is made from the view alone, which holds no SQL and no `intent`. */
export function aboutFigures(subject: Subject, provenance: Provenance): Html {
  const keys = subject.measure === undefined ? measuresAsked(subject.tile, subject.page) : [subject.measure];
  return html`<div><header><h2 id="about-title">About ${keys.length > 1 ? "these numbers" : "this number"}</h2><button type="button" data-action="close" aria-label="Close">×</button></header>${keys.map((key) => aboutMeasure(key, subject, provenance))}</div>`;
}
