import { splitGrain } from "../../model/calendar.ts";
import type { Tile } from "../../model/view.ts";
import type { TileSpec } from "../../spec/tile-schema.ts";
import { quote } from "../../suggest.ts";
import type { Findings } from "../findings.ts";
import type { Scope } from "../scope.ts";
import { findDataset } from "../scope.ts";
import { compileChart } from "./chart.ts";
import { compileCustom } from "./custom.ts";
import { compileDrilldown } from "./drilldown.ts";
import { compileFilter } from "./filter.ts";
import { compileKpi } from "./kpi.ts";
import { compileMatrix } from "./matrix.ts";
import { compileCombo, compileFunnel, compileGauge, compileParts, compileScatter, compileStacked } from "./plots.ts";
import { compileTable } from "./table.ts";
import { compileText } from "./text.ts";
import { fitWidths } from "./widths.ts";

type DataTileSpec = Exclude<TileSpec, { type: "text" }>;

type TileCompiler<Spec> = (spec: Spec, scope: Scope, scopes: Scope[], here: Findings) => Tile | undefined;

const COMPILERS: { [Spec in DataTileSpec as Spec["type"]]: TileCompiler<Spec> } = {
  kpi: compileKpi,
  table: compileTable,
  matrix: compileMatrix,
  heatmap: compileMatrix,
  drilldown: compileDrilldown,
  chart: compileChart,
  stacked: compileStacked,
  combo: compileCombo,
  scatter: compileScatter,
  pie: compileParts,
  donut: compileParts,
  treemap: compileParts,
  waterfall: compileParts,
  funnel: compileFunnel,
  gauge: compileGauge,
  filter: compileFilter,
  custom: compileCustom,
};

function scopeOf(spec: DataTileSpec, scopes: Scope[], here: Findings): Scope | undefined {
  if (spec.dataset !== undefined) return findDataset(scopes, spec.dataset, here.at("dataset"));
  if (spec.type !== "filter") return scopes[0];
  return scopes.find(({ dimensions }) => dimensions.has(splitGrain(spec.dimension).key)) ?? scopes[0];
}

function compileDataTile(spec: DataTileSpec, scopes: Scope[], here: Findings): Tile | undefined {
  const scope = scopeOf(spec, scopes, here);
  if (!scope) return undefined;
  return (COMPILERS[spec.type] as TileCompiler<DataTileSpec>)(spec, scope, scopes, here);
}

export function compileTiles(specs: TileSpec[], scopes: Scope[], atTiles: Findings): Tile[] {
  const tiles: Tile[] = [];
  const sized = new Set<Tile>();
  const defaulted = new Set<string>();
  let markdown = "";
  for (const [index, spec] of specs.entries()) {
    const here = atTiles.at(index);
    const tile = spec.type === "text" ? compileText(spec, markdown, here) : compileDataTile(spec, scopes, here);
    if (spec.type === "text") markdown += spec.body;
    if (tile?.type === "filter" && tile.default) {
      const message = `An earlier filter already gives ${quote(tile.dimension)} a default. Keep one.`;
      if (defaulted.has(tile.dimension)) here.at("default").refuse("schema", message);
      defaulted.add(tile.dimension);
    }
    if (tile) tiles.push(tile);
    if (tile && spec.w !== undefined) sized.add(tile);
  }
  fitWidths(tiles, sized);
  return tiles;
}
