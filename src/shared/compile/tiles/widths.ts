import type { Tile } from "../../model/view.ts";

const COLUMNS = 12;

/** The most tiles of a kind that share a row by default. Filters stand in a bar of their own. */
function perRowOf(tile: Tile): number | undefined {
  if (tile.type === "kpi") return 4;
  if (tile.type === "gauge") return 3;
  return "x" in tile ? 2 : undefined;
}

/** The least that a tile takes of a row that it shares with one whose width is given. */
const NARROWEST = 3;

/**
 * Has neighbours of one kind fill their rows, so that a KPI doesn't stand beside a chart and stretch to its height.
 * `sized` are the tiles whose width the author chose, which keep it.
 */
export function fitWidths(tiles: Tile[], sized: Set<Tile>): void {
  for (const run of split(tiles, (run, tile) => perRowOf(run[0]) === perRowOf(tile))) {
    const perRow = perRowOf(run[0]);
    if (perRow === undefined) continue;
    // Five KPIs are three and two, not four and one.
    const share = Math.ceil(run.length / Math.ceil(run.length / perRow));
    const fits = (row: Tile[]): boolean =>
      row.filter((tile) => !sized.has(tile)).length <= share &&
      row.reduce((taken, tile) => taken + (sized.has(tile) ? tile.w : NARROWEST), 0) <= COLUMNS;
    for (const row of split(run, (row, tile) => fits([...row, tile]))) {
      const open = row.filter((tile) => !sized.has(tile));
      const free = row.reduce((left, tile) => left - (sized.has(tile) ? tile.w : 0), COLUMNS);
      for (const [place, tile] of open.entries()) tile.w = Math.floor((free + place) / open.length);
    }
  }
}

function split(tiles: Tile[], joins: (group: Tile[], tile: Tile) => boolean): Tile[][] {
  const groups: Tile[][] = [];
  for (const tile of tiles) {
    const last = groups.at(-1);
    if (last && joins(last, tile)) last.push(tile);
    else groups.push([tile]);
  }
  return groups;
}
