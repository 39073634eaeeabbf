import { findMeasure } from "./scope.ts";
import { compileTable } from "./table-tile.ts";
import { dataTile, type TileCompilers } from "./tile-parts.ts";

export const GRID_COMPILERS: TileCompilers = {
  kpi(spec, scope, _scopes, here) {
    findMeasure(scope, spec.measure, here.at("measure"));
    return { type: "kpi", ...dataTile(spec, scope, 3), measure: spec.measure };
  },
  table: (spec, scope, _scopes, here) => compileTable(spec, scope, here),
};
