import type { DrilldownTile } from "../../model/grid-view.ts";
import { GRAINS } from "../../model/query.ts";
import type { TileSpecOf } from "../../spec/tile-schema.ts";
import { quote } from "../../suggest.ts";
import type { Findings } from "../findings.ts";
import { findDimension, findMeasure, type Scope } from "../scope.ts";
import { crossFilters, dataTile } from "./parts.ts";

export function compileDrilldown(
  spec: TileSpecOf<"drilldown">,
  scope: Scope,
  scopes: Scope[],
  here: Findings,
): DrilldownTile {
  findMeasure(scope, spec.measure, here.at("measure"));
  const levels = spec.levels.map((name, index) => findDimension(scope, name, here.at("levels", index)));
  for (const [index, level] of levels.entries()) {
    const above = levels.slice(0, index).findLast((each) => each?.key === level?.key);
    if (!level || !above || GRAINS.indexOf(level.grain) < GRAINS.indexOf(above.grain)) continue;
    const message = `${quote(level.name)} doesn't divide ${quote(above.name)}, which is a level above it.`;
    here.at("levels", index).refuse("schema", `${message} List a dimension once, or a date from coarse to fine.`);
  }
  return {
    type: "drilldown",
    ...dataTile(spec, scope, 6),
    levels: levels.map((level, index) => level?.name ?? spec.levels[index]),
    measure: spec.measure,
    topN: spec.top_n,
    other: spec.other ?? false,
    total: spec.total ?? true,
    crossFilters: crossFilters(levels.slice(-1), scopes),
  };
}
