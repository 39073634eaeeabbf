import type { ChartTile, KpiTile, TableTile, Tile } from "../compile/view.ts";

export type FigureTile = KpiTile | ChartTile | TableTile;

export function showsFigures(tile: Tile): tile is FigureTile {
  return tile.type !== "filter" && tile.type !== "text";
}

export function measuresOf(tile: FigureTile): string[] {
  return tile.type === "kpi" ? [tile.measure] : tile.measures;
}

export function groupingOf(tile: FigureTile): string[] {
  if (tile.type === "chart") return tile.series ? [tile.x, tile.series] : [tile.x];
  return tile.type === "table" ? tile.by : [];
}
