import type { Query } from "../model/query.ts";
import type { Tile, View } from "../model/view.ts";
import { figureQueries, plainPage } from "../tiles/asked.ts";

/** Figures that a tile puts on the page. */
export interface Shown {
  dataset: string;
  measures: string[];
  /** What even its most rolled-up figure is split by, with grains. */
  by: string[];
}

/** None for a tile that names what the view lacks, which has been refused for that. */
export function queriesOf(tile: Tile, view: View): Query[] {
  try {
    return figureQueries(tile, plainPage(view));
  } catch {
    return [];
  }
}

export function shownBy(tile: Tile, view: View): Shown | undefined {
  const queries = queriesOf(tile, view);
  if (queries.length === 0 || !("dataset" in tile)) return undefined;
  const measures = [...new Set(queries.flatMap((query) => query.measures ?? []))];
  if (tile.type === "chart" || tile.type === "stacked") {
    // "Other" rolls the axis up. The query that ranks the series shows no figure.
    return { dataset: tile.dataset, measures, by: [tile.other ? [] : tile.x, tile.series ?? []].flat() };
  }
  const groupings = queries.map(({ by = [], other }) => (other ? [] : by));
  return {
    dataset: tile.dataset,
    measures,
    by: groupings[0].filter((name) => groupings.every((by) => by.includes(name))),
  };
}
