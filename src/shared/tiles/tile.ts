import type { html } from "hono/html";
import type { Filters, Query, Result } from "../model/query.ts";
import type { Tile, View } from "../model/view.ts";
import type { Selection } from "./selection.ts";

export type Html = ReturnType<typeof html>;

/** By the index of the tile: what the reader has set on it, such as its order. It comes from the URL, so check it. */
export type TileState = Record<number, unknown>;

export interface PageContext {
  view: View;
  selection: Selection;
  /** The selection with its relative windows turned into dates. */
  filters: Filters;
  tileState: TileState;
}

/** One type of tile: what it asks the engine, and how it shows the answers. The Worker and the browser share it. */
export interface TileKind<T extends Tile> {
  title(tile: T, view: View): string | undefined;
  /** Buttons beside the title. */
  actions?: Html;
  queries(tile: T, page: PageContext): Query[];
  /** Queries that depend on the first results. Theirs are appended; `body` must also be right without them. */
  followUp?(tile: T, results: Result[], page: PageContext): Query[];
  body(tile: T, results: Result[], page: PageContext): Html;
}
