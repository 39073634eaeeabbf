import type { Tile } from "../model/view.ts";
import type { PageContext } from "./tile.ts";

/** What the reader has set on a tile. It comes from the URL, so it may be any JSON. */
export function stateOf(tile: Tile, page: PageContext): unknown {
  return page.tileState[page.view.tiles.indexOf(tile)];
}
