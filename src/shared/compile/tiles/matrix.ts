import type { MatrixTile } from "../../model/grid-view.ts";
import type { TileSpec } from "../../spec/tile-schema.ts";
import { quote } from "../../suggest.ts";
import type { Findings } from "../findings.ts";
import { findDimension, findMeasure, findNumber, type Scope } from "../scope.ts";
import { crossFilters, dataTile } from "./parts.ts";

type MatrixSpec = Extract<TileSpec, { cols: string }>;

export function compileMatrix(spec: MatrixSpec, scope: Scope, scopes: Scope[], here: Findings): MatrixTile {
  const { type, measure, limit } = spec;
  const color = spec.color ?? (type === "heatmap" ? "heat" : undefined);
  if (color) findNumber(scope, measure, "A colour scale", here.at("measure"));
  else findMeasure(scope, measure, here.at("measure"));

  const rows = findDimension(scope, spec.rows, here.at("rows"));
  const cols = findDimension(scope, spec.cols, here.at("cols"));
  if (rows && rows.key === cols?.key) {
    here.at("cols").refuse("reference", `${quote(rows.key)} already makes the rows. Name another dimension.`);
  }
  return {
    type,
    ...dataTile(spec, scope, 12),
    rows: rows?.name ?? spec.rows,
    cols: cols?.name ?? spec.cols,
    measure,
    subtotals: spec.subtotals ?? (type === "heatmap" ? "none" : "both"),
    limit,
    color,
    crossFilters: crossFilters([rows, cols], scopes),
  };
}
