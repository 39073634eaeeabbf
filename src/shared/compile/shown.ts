import type { Tile } from "./view.ts";

/** Figures that a tile puts on the page. */
export interface Shown {
  dataset: string;
  measures: string[];
  /** What even its most rolled-up figure is split by, with grains. */
  by: string[];
}

export function shownBy(tile: Tile): Shown | undefined {
  switch (tile.type) {
    case "kpi":
      return { dataset: tile.dataset, measures: [tile.measure], by: [] };
    case "chart": {
      // "Other" rolls the axis up.
      const by = [tile.other ? [] : tile.x, tile.series ?? []].flat();
      return { dataset: tile.dataset, measures: tile.measures, by };
    }
    case "table":
      // It ends in a total.
      return { dataset: tile.dataset, measures: tile.measures, by: [] };
    case "filter":
    case "text":
      return undefined;
  }
}
