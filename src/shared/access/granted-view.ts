import type { Filter, Filters, Grant, Query, Result, Value } from "../model/query.ts";
import { type AggregateTerm, type DatasetView, mapTerms, type Tile, termsOf, type View } from "../model/view.ts";
import { entryOf, isWindow, sameMember } from "../tiles/selection.ts";

/** Those of a dimension's members that the reader's rows hold. */
type Held = (dimension: string, members: Value[]) => Value[];

function listed(filter: Filter | undefined): Value[] {
  return [...(filter?.in ?? []), ...(filter?.not_in ?? [])];
}

function defaultOf(tile: Tile, dimension: string): Filter | undefined {
  if (tile.type !== "filter" || tile.dimension !== dimension) return undefined;
  return tile.default && !isWindow(tile.default) ? tile.default : undefined;
}

/** The members that the spec spells out. A date or a boolean names nobody. */
function namedMembers({ datasets, tiles }: View, grant: Grant): { dataset: string; key: string; members: Value[] }[] {
  return datasets.flatMap(({ key: dataset, dimensions, measures }) =>
    dimensions.flatMap(({ key, kind, domains = [] }) => {
      const terms = entryOf(grant.filters, key) ? measures.flatMap(({ formula }) => termsOf(formula)) : [];
      const filters = [
        ...tiles.map((tile) => defaultOf(tile, key)),
        ...terms.map(({ where = {} }) => entryOf(where, key)),
      ];
      const members = [...new Set([...domains, ...filters.flatMap(listed)])];
      return members.length > 0 && (kind === "text" || kind === "number") ? { dataset, key, members } : [];
    }),
  );
}

/** Over the reader's rows it passes what `filter` does. */
function heldFilter(dimension: string, { in: kept, not_in: leftOut = [], ...rest }: Filter, held: Held): Filter {
  const not_in = held(dimension, leftOut);
  return { ...(kept && { in: held(dimension, kept) }), ...(not_in.length > 0 && { not_in }), ...rest };
}

/** A default that would show the reader nothing is no default. */
function heldTile(tile: Tile, held: Held): Tile {
  if (tile.type !== "filter" || !tile.default || isWindow(tile.default)) return tile;
  const choice = heldFilter(tile.dimension, tile.default, held);
  return { ...tile, default: choice.in?.length === 0 || Object.keys(choice).length === 0 ? undefined : choice };
}

/** Only on the grant's own dimensions: elsewhere a `where` is the measure's definition, which readers should see. */
function heldTerm(term: AggregateTerm, grant: Grant, held: Held): AggregateTerm {
  if (!term.where) return term;
  const where: Filters = {};
  for (const [name, written] of Object.entries(term.where)) {
    const filter = entryOf(grant.filters, name) ? heldFilter(name, written, held) : written;
    if (Object.keys(filter).length > 0) where[name] = filter;
  }
  return { ...term, where };
}

function heldDataset({ dimensions, measures, ...rest }: DatasetView, grant: Grant, held: Held): DatasetView {
  return {
    ...rest,
    dimensions: dimensions.map((each) => ({ ...each, domains: each.domains && held(each.key, each.domains) })),
    measures: measures.map((each) => ({
      ...each,
      formula: mapTerms(each.formula, (term) => heldTerm(term, grant, held)),
    })),
  };
}

/**
 * The view as one grant's reader may have it. Its lists of members keep only those that the reader's own rows hold,
 * since the rest may be other customers' names. `ask` answers under the grant.
 */
export async function grantedView(
  view: View,
  grant: Grant,
  ask: (queries: Query[]) => Promise<Result[]>,
): Promise<View> {
  const named = namedMembers(view, grant);
  if (named.length === 0) return view;
  const results = await ask(
    named.map(({ dataset, key, members }) => ({ dataset, by: [key], filters: { [key]: { in: members } } })),
  );
  const held: Held = (key, members) => {
    const found = results.filter((_, index) => named[index].key === key);
    if (found.length === 0) return members;
    return members.filter((member) => found.some(({ rows }) => rows.some((row) => sameMember(row[key], member))));
  };
  return {
    ...view,
    datasets: view.datasets.map((dataset) => heldDataset(dataset, grant, held)),
    tiles: view.tiles.map((tile) => heldTile(tile, held)),
  };
}
