import { splitGrain } from "../../model/calendar.ts";
import type { Filter } from "../../model/query.ts";
import { type AggregateTerm, type DatasetView, type Tile, termsOf, type View } from "../../model/view.ts";
import { quote } from "../../suggest.ts";
import { inWords, isAdditive } from "../composable.ts";
import { namesOneMember } from "../conditions.ts";
import { queriesOf } from "../shown.ts";

/** A place where a figure would need several of a lattice's cells, and its aggregate can't combine them. */
export interface Gap {
  cause: string;
  /** How to do without it. */
  remedy: string;
}

/** Something that takes several members of a dimension together. */
interface Span extends Gap {
  dimension: string;
}

export function latticeGaps(dataset: DatasetView, view: View): Gap[] {
  const { tiles } = view;
  const keys = dataset.dimensions.map(({ key }) => key);
  const ofPage = tiles.flatMap(filterSpans).filter(({ dimension }) => keys.includes(dimension));
  const gaps = new Map<string, Gap>();
  // A ratio or formula comes after the aggregates, so that a gap is put down to the measure that has it.
  const measures = dataset.measures.toSorted((a, b) => termsOf(a.formula).length - termsOf(b.formula).length);
  for (const { key, formula } of measures) {
    const ofTiles = tiles.flatMap((tile) => groupSpans(tile, view, dataset.key, key));
    for (const term of termsOf(formula).filter(({ agg }) => !isAdditive(agg))) {
      const spans = [...whereSpans(term), ...(term.scope === "all" ? [] : [...ofPage, ...ofTiles])];
      for (const { dimension, cause, remedy } of spans) {
        if (gaps.has(cause) || readsOneMember(term, dimension)) continue;
        gaps.set(cause, { cause: `${quote(key)} needs ${inWords(term.agg)}, and ${cause}`, remedy });
      }
    }
  }
  return [...gaps.values()];
}

function isOneMember(name: string, filter: Filter): boolean {
  if (splitGrain(name).grain !== undefined && splitGrain(name).grain !== "day") return false;
  return namesOneMember(filter);
}

function readsOneMember({ stock, where = {} }: AggregateTerm, dimension: string): boolean {
  if (stock?.period === dimension) return true;
  return Object.entries(where).some(
    ([name, filter]) => splitGrain(name).key === dimension && isOneMember(name, filter),
  );
}

function whereSpans({ where = {} }: AggregateTerm): Span[] {
  return Object.keys(where).map((name) => ({
    dimension: splitGrain(name).key,
    cause: `its "where" takes several members of ${quote(name)}`,
    remedy: "apply that condition to the column in the SQL, with CASE",
  }));
}

function grainSpans(name: string, user: string): Span[] {
  const { key, grain } = splitGrain(name);
  if (grain === undefined) return [];
  const remedy = `have the SQL return the ${grain} with date_trunc, and name ${quote(key)} without a grain`;
  return [{ dimension: key, cause: `${user} ${quote(name)}, which takes several dates together`, remedy }];
}

function filterSpans(tile: Tile): Span[] {
  if ("x" in tile && tile.crossFilter) return grainSpans(tile.x, "a click on a chart filters by");
  if (tile.type !== "filter") return [];
  if (tile.select === "single") return grainSpans(tile.dimension, "a filter chooses from");
  const kind = tile.select === "multi" ? "multi-select" : "a range";
  return [
    {
      dimension: splitGrain(tile.dimension).key,
      cause: `the filter on ${quote(tile.dimension)} is ${kind}`,
      remedy: `make that filter single-select${tile.default ? ", with one member at most as its default" : ""}`,
    },
  ];
}

function groupSpans(tile: Tile, view: View, dataset: string, measure: string): Span[] {
  const queries = queriesOf(tile, view).filter(
    (query) => query.dataset === dataset && query.measures?.includes(measure),
  );
  return queries.flatMap(({ by = [], other }) => {
    const others = (other ? by : []).map((name) => ({
      dimension: splitGrain(name).key,
      cause: `a ${tile.type} has an "Other" over several members of ${quote(name)}`,
      remedy: 'remove "other"',
    }));
    return [...by.flatMap((name) => grainSpans(name, `a ${tile.type} shows it by`)), ...others];
  });
}
