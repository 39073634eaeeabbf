import type { Result } from "../model/query.ts";
import { termsOf, type View } from "../model/view.ts";
import { capitalised } from "../words.ts";
import { groupingAsked, measuresAsked } from "./asked.ts";
import { fieldLabel, fieldOf, measureOf } from "./fields.ts";
import type { FigureTile } from "./figure-tile.ts";
import { asOf, inEachBucket } from "./stock-periods.ts";
import type { PageContext } from "./tile.ts";

/** The period that a stock's figures read, and that of a table's total if it is another. */
export function periodsRead(
  tile: FigureTile,
  key: string,
  [rows, total]: Result[],
  page: PageContext,
): string | undefined {
  const { view } = page;
  const { dataset } = tile;
  const ofRows =
    asOf(key, rows, dataset, view) ??
    inEachBucket(measureOf(view, key, dataset), groupingAsked(tile, page), dataset, view);
  const ofTotal = tile.type === "table" ? asOf(key, total, dataset, view) : undefined;
  return [ofRows, ofTotal && ofTotal !== ofRows && `total ${ofTotal}`].filter(Boolean).join("; ") || undefined;
}

function periodNotes(tile: FigureTile, results: Result[], page: PageContext): string[] {
  const keys = measuresAsked(tile, page);
  const periods = new Set(keys.map((key) => periodsRead(tile, key, results, page)));
  const [shared] = periods;
  const allLevels = keys.every((key) =>
    termsOf(measureOf(page.view, key, tile.dataset).formula).every(({ stock }) => stock),
  );
  if (allLevels && shared && periods.size === 1) return [`${capitalised(shared)}.`];
  return keys.flatMap((key) => {
    const period = periodsRead(tile, key, results, page);
    if (!period) return [];
    const { label, formula } = measureOf(page.view, key, tile.dataset);
    // A ratio may mix a level with a flow, and only the level is of that period.
    const words = formula.op === "aggregate" ? period : `levels ${period}`;
    return keys.length > 1 ? `${label}: ${words}.` : `${capitalised(words)}.`;
  });
}

/** The filters that didn't reach these results, and their figures that can't be exact. */
export function resultCaveats(results: Result[], dataset: string, view: View): string[] {
  const ignored = results.flatMap((result) => result.ignored_filters ?? []);
  const labels = new Set(ignored.map((name) => fieldLabel(fieldOf(view, name))));
  const reasons = results
    .flatMap((result) => result.unavailable ?? [])
    .map(({ measure, reason }) => `${measureOf(view, measure, dataset).label}: ${reason}`);
  return [...(labels.size > 0 ? [`Not filtered by ${[...labels].join(", ")}.`] : []), ...new Set(reasons)];
}

/** What every tile must own up to. */
export function caveats(tile: FigureTile, results: Result[], page: PageContext): string[] {
  return [...periodNotes(tile, results, page), ...resultCaveats(results, tile.dataset, page.view)];
}
