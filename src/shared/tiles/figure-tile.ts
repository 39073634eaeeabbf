import type { GridTile } from "../compile/grid-view.ts";
import type { PlotTile } from "../compile/plot-view.ts";
import type { Tile } from "../compile/view.ts";

export type FigureTile = GridTile | PlotTile;

export function showsFigures(tile: Tile): tile is FigureTile {
  return tile.type !== "filter" && tile.type !== "text" && tile.type !== "custom";
}
