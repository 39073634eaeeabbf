import type { Tile } from "../compile/view.ts";
import { custom } from "./custom.ts";
import { filter } from "./filter.ts";
import { GRID_KINDS } from "./grids/kinds.ts";
import { PLOT_KINDS } from "./plots/kinds.ts";
import { text } from "./text.ts";
import type { TileKind } from "./tile.ts";

const KINDS: Partial<Record<Tile["type"], TileKind<Tile>>> = { ...GRID_KINDS, ...PLOT_KINDS, filter, text, custom };

export function kindOf(tile: Tile): TileKind<Tile> {
  const kind = KINDS[tile.type];
  if (!kind) throw new Error(`There is no tile of type ${tile.type}`);
  return kind;
}
