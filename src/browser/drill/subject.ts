import { splitGrain } from "../../shared/model/calendar.ts";
import type { Filters } from "../../shared/model/query.ts";
import { type AggregateTerm, termsOf } from "../../shared/model/view.ts";
import type { RowsQuery } from "../../shared/rows/query.ts";
import { measuresAsked } from "../../shared/tiles/asked.ts";
import type { Members } from "../../shared/tiles/drill-markup.ts";
import { fieldLabel, fieldOf, findField, measureOf } from "../../shared/tiles/fields.ts";
import type { FigureTile } from "../../shared/tiles/figure-tile.ts";
import { describeFilter } from "../../shared/tiles/filter.ts";
import { memberFormatter } from "../../shared/tiles/format.ts";
import type { PageContext } from "../../shared/tiles/tile.ts";
import type { Edition } from "../edition.ts";

export interface DrillScreen {
  page: PageContext;
  edition: Edition;
  /** That of the figures on screen. */
  snapshot: string | undefined;
}

export interface Click {
  index: number;
  members: Members;
  measure?: string;
}

/** The rows behind a figure, and the words that say which they are. */
export interface Subject {
  query: RowsQuery;
  conditions: string[];
  caveats: string[];
}

const MEMBERS_NAMED = 5;
const SEVERAL_SETS = "These are more rows than the figure reads: its measures don't all read the same ones.";
const ALL_SCOPE = "A part of the figure ignores the filters, and reads other rows too.";
const NO_PERIOD = "These are more rows than the figure reads: it is a level, and they cover every period.";

function only(filters: Filters, keeps: (name: string) => boolean): Filters {
  return Object.fromEntries(Object.entries(filters).filter(([name]) => keeps(name)));
}

/** What a measure narrows its records by. A stock's period is the engine's to say. */
async function narrowing(
  { page, edition, snapshot }: DrillScreen,
  { dataset }: FigureTile,
  measures: string[],
  filters: Filters,
  signal: AbortSignal,
): Promise<{ and: Filters[]; caveats: string[] }> {
  const all = measures.flatMap((key) => termsOf(measureOf(page.view, key, dataset).formula));
  const terms = all.filter(({ scope }) => scope !== "all");
  const caveats = terms.length < all.length ? [ALL_SCOPE] : [];
  const ruleOf = ({ where = {}, stock }: AggregateTerm): string => JSON.stringify([where, stock]);
  if (new Set(terms.map(ruleOf)).size > 1) return { and: [], caveats: [...caveats, SEVERAL_SETS] };
  const { where = {}, stock } = terms[0] ?? {};
  if (!stock) return { and: [where], caveats };
  const { results } = await edition.ask({ snapshot, filters, queries: [{ dataset, measures }] }, signal);
  const periods = results[0].periods ?? [];
  if (new Set(periods.map(({ period }) => period)).size !== 1)
    return { and: [where], caveats: [...caveats, NO_PERIOD] };
  const [{ dimension, period }] = periods;
  return { and: [where, { [dimension]: { in: period === null ? [] : [period] } }], caveats };
}

export async function subjectOf(screen: DrillScreen, click: Click, signal: AbortSignal): Promise<Subject> {
  const { page, snapshot } = screen;
  const { view } = page;
  const tile = view.tiles[click.index] as FigureTile;
  const dataset = tile.drill ?? tile.dataset;
  const measures = click.measure === undefined ? measuresAsked(tile, page) : [click.measure];

  // A filter that doesn't reach the figure must not reach its rows.
  const filters = only(page.filters, (name) => findField(view, name, tile.dataset) !== undefined);
  // A path and a stage stay on screen when a filter shuts their member out, so there the filter still holds.
  const standing = tile.type === "drilldown" || tile.type === "funnel";
  const replaced = only(filters, (name) => standing && Object.hasOwn(click.members, name));
  for (const [name, member] of Object.entries(click.members)) filters[name] = { in: [member] };
  const { and, caveats } = await narrowing(screen, tile, measures, filters, signal);
  and.push(replaced);

  const reaches = (name: string): boolean => findField(view, name, dataset) !== undefined;
  const labelOf = (name: string): string => fieldLabel(fieldOf(view, name, tile.dataset));
  const entries = [filters, ...and].flatMap((each) => Object.entries(each));
  const missed = new Set(entries.filter(([name]) => !reaches(name)).map(([name]) => labelOf(splitGrain(name).key)));
  if (missed.size > 0)
    caveats.push(`These are more rows than the figure reads: they have no ${[...missed].join(" or ")} to filter by.`);
  const conditions = entries
    .filter(([name]) => reaches(name))
    .map(([name, filter]) => {
      const format = memberFormatter(fieldOf(view, name, dataset), view.locale);
      return `${labelOf(name)}: ${describeFilter(filter, format, MEMBERS_NAMED)}`;
    });
  return {
    query: { snapshot, dataset, filters: only(filters, reaches), and: and.map((each) => only(each, reaches)) },
    conditions: [...new Set(conditions)],
    caveats,
  };
}
