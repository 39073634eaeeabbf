import type { Tile } from "../model/view.ts";
import { custom } from "./custom.ts";
import { filter } from "./filter.ts";
import { drilldown } from "./grids/drilldown.ts";
import { matrix } from "./grids/matrix.ts";
import { table } from "./grids/table.ts";
import { kpi } from "./kpi/kpi.ts";
import { chart } from "./plots/chart.ts";
import { combo } from "./plots/combo.ts";
import { funnel } from "./plots/funnel.ts";
import { gauge } from "./plots/gauge.ts";
import { parts } from "./plots/parts.ts";
import { scatter } from "./plots/scatter.ts";
import { stacked } from "./plots/stacked.ts";
import { waterfall } from "./plots/waterfall.ts";
import { text } from "./text.ts";
import type { TileKind } from "./tile.ts";

const KINDS: Record<Tile["type"], TileKind<Tile>> = {
  kpi,
  table,
  matrix,
  heatmap: matrix,
  drilldown,
  chart,
  stacked,
  combo,
  scatter,
  pie: parts,
  donut: parts,
  treemap: parts,
  waterfall,
  funnel,
  gauge,
  filter,
  text,
  custom,
};

export function kindOf(tile: Tile): TileKind<Tile> {
  return KINDS[tile.type];
}
