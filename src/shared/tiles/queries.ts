import type { PageQuery, Query, Result } from "../model/query.ts";
import type { View } from "../model/view.ts";
import { kindOf } from "./kinds.ts";
import { defaultSelection, resolveSelection, type Selection } from "./selection.ts";
import type { PageContext, TileState } from "./tile.ts";

export function pageContext(view: View, selection: Selection, now: Date, tileState: TileState = {}): PageContext {
  return { view, selection, filters: resolveSelection(view, selection, now), tileState };
}

export function queriesByTile(page: PageContext): Query[][] {
  return page.view.tiles.map((tile) => kindOf(tile).queries(tile, page));
}

/** Hands the results of one request back to the tiles that asked. */
export function resultsByTile(queries: Query[][], results: Result[]): Result[][] {
  const rest = [...results];
  return queries.map((ofTile) => rest.splice(0, ofTile.length));
}

/** All that the page asks under its default filters. */
export function firstViewQuery(view: View, now: Date): PageQuery {
  const page = pageContext(view, defaultSelection(view), now);
  return { filters: page.filters, queries: queriesByTile(page).flat() };
}
