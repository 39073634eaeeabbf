import type { GridTile } from "../model/grid-view.ts";
import type { MemberTile, PlotTile } from "../model/plot-view.ts";
import type { Tile } from "../model/view.ts";

export type FigureTile = GridTile | PlotTile;

export function showsFigures(tile: Tile): tile is FigureTile {
  return tile.type !== "filter" && tile.type !== "text" && tile.type !== "custom";
}

/** Whether the browser draws it with ECharts. A gauge's picture is in its markup. */
export function hasPicture(tile: Tile): tile is MemberTile {
  return "x" in tile;
}
