import type { ComboTile, FunnelTile, GaugeTile, PartsTile, ScatterTile, StackedTile } from "../../model/plot-view.ts";
import type { TileSpec, TileSpecOf } from "../../spec/tile-schema.ts";
import { quote } from "../../suggest.ts";
import { toBucket } from "../conditions.ts";
import type { Findings } from "../findings.ts";
import { type DimensionUse, findDimension, type Scope } from "../scope.ts";
import { dataTile } from "./parts.ts";
import { checkWhole, filtersOnClick, findNumbers, findSeries } from "./plot-parts.ts";

type PartsSpec = Extract<TileSpec, { type: PartsTile["type"] }>;

function along(x: DimensionUse | undefined, written: string, scopes: Scope[]): { x: string; crossFilter: boolean } {
  return { x: x?.name ?? written, crossFilter: filtersOnClick(x, scopes) };
}

export function compileStacked(
  spec: TileSpecOf<"stacked">,
  scope: Scope,
  scopes: Scope[],
  here: Findings,
): StackedTile {
  const x = findDimension(scope, spec.x, here.at("x"));
  const series = findSeries(scope, spec.series, x, here.at("series"));
  checkWhole(spec, scope, series, here);
  return {
    type: "stacked",
    ...dataTile(spec, scope, 6),
    ...along(x, spec.x, scopes),
    chart: spec.chart ?? "bar",
    series: series?.name ?? spec.series,
    seriesFilter: filtersOnClick(series, scopes),
    measures: [spec.measure],
    percent: spec.stack === "percent",
    limit: spec.limit,
    other: spec.other ?? false,
  };
}

export function compileCombo(spec: TileSpecOf<"combo">, scope: Scope, scopes: Scope[], here: Findings): ComboTile {
  return {
    type: "combo",
    ...dataTile(spec, scope, 6),
    ...along(findDimension(scope, spec.x, here.at("x")), spec.x, scopes),
    measures: findNumbers(scope, { measure: spec.measure, measure2: spec.measure2 }, "A combo", here),
    marks: [spec.chart ?? "bar", spec.chart2 ?? "line"],
    axisSync: spec.axis_sync ?? false,
    limit: spec.limit,
    other: false,
  };
}

export function compileScatter(
  spec: TileSpecOf<"scatter">,
  scope: Scope,
  scopes: Scope[],
  here: Findings,
): ScatterTile {
  return {
    type: "scatter",
    ...dataTile(spec, scope, 6),
    ...along(findDimension(scope, spec.point, here.at("point")), spec.point, scopes),
    measures: findNumbers(scope, { x_measure: spec.x_measure, y_measure: spec.y_measure }, "A scatter", here),
    sort: "value-desc",
    limit: spec.limit,
    other: false,
  };
}

export function compileParts(spec: PartsSpec, scope: Scope, scopes: Scope[], here: Findings): PartsTile {
  const x = findDimension(scope, spec.x, here.at("x"));
  checkWhole(spec, scope, x, here);
  const isRound = spec.type === "pie" || spec.type === "donut";
  return {
    type: spec.type,
    ...dataTile(spec, scope, isRound ? 4 : 6),
    ...along(x, spec.x, scopes),
    measures: [spec.measure],
    sort: spec.type === "waterfall" ? undefined : "value-desc",
    limit: spec.limit,
    other: !isRound || (("other" in spec ? spec.other : undefined) ?? spec.limit === undefined),
  };
}

export function compileFunnel(spec: TileSpecOf<"funnel">, scope: Scope, scopes: Scope[], here: Findings): FunnelTile {
  const x = findDimension(scope, spec.x, here.at("x"));
  const stages = spec.stages.map((stage, index) => (x ? toBucket(stage, x, here.at("stages", index)) : stage));
  for (const [index, stage] of stages.entries()) {
    if (stage === undefined || stages.indexOf(stage) === index) continue;
    here.at("stages", index).refuse("schema", `${quote(String(stage))} is listed twice. Keep one.`);
  }
  return {
    type: "funnel",
    ...dataTile(spec, scope, 6),
    ...along(x, spec.x, scopes),
    measures: findNumbers(scope, { measure: spec.measure }, "A funnel", here),
    stages: stages.filter((stage) => stage !== undefined),
    other: false,
  };
}

export function compileGauge(spec: TileSpecOf<"gauge">, scope: Scope, _scopes: Scope[], here: Findings): GaugeTile {
  const { measure, min = 0, max, target } = spec;
  if (max <= min) here.at("max").refuse("schema", `"max" must be above "min", which is ${min}.`);
  else if (target !== undefined && (target < min || target > max)) {
    here.at("target").refuse("schema", `The target is off the scale, which runs from ${min} to ${max}. Widen that.`);
  }
  const measures = findNumbers(scope, { measure }, "A gauge", here);
  return { type: "gauge", ...dataTile(spec, scope, 3), measures, min, max, target };
}
