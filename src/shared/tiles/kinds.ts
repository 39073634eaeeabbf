import type { Tile } from "../compile/view.ts";
import { chart } from "./chart.ts";
import { filter } from "./filter.ts";
import { kpi } from "./kpi.ts";
import { table } from "./table.ts";
import { text } from "./text.ts";
import type { TileKind } from "./tile.ts";

const KINDS: { [T in Tile as T["type"]]: TileKind<T> } = { kpi, chart, table, filter, text };

export function kindOf(tile: Tile): TileKind<Tile> {
  return KINDS[tile.type];
}
