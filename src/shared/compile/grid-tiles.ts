import { compileDrilldown } from "./grid-drilldown.ts";
import { compileMatrix } from "./grid-matrix.ts";
import { compileKpi } from "./kpi-tile.ts";
import { compileTable } from "./table-tile.ts";
import type { TileCompilers } from "./tile-parts.ts";

export const GRID_COMPILERS: TileCompilers = {
  kpi: compileKpi,
  table: compileTable,
  matrix: compileMatrix,
  heatmap: compileMatrix,
  drilldown: compileDrilldown,
};
