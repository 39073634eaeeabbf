import type { Query } from "../model/query.ts";
import type { Tile, View } from "../model/view.ts";
import { kindOf } from "./kinds.ts";
import type { PageContext } from "./tile.ts";

/** A tile's queries for figures. What holds for every type of tile is read from these. */
export function figureQueries(tile: Tile, page: PageContext): Query[] {
  return kindOf(tile)
    .queries(tile, page)
    .filter(({ measures = [] }) => measures.length > 0);
}

/** The page before any filter. */
export function plainPage(view: View): PageContext {
  return { view, selection: {}, filters: {}, tileState: {} };
}

export function measuresAsked(tile: Tile, page: PageContext): string[] {
  return [...new Set(figureQueries(tile, page).flatMap(({ measures = [] }) => measures))];
}

export function groupingAsked(tile: Tile, page: PageContext): string[] {
  return [...new Set(figureQueries(tile, page).flatMap(({ by = [] }) => by))];
}
