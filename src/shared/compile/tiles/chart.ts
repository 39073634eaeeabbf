import type { ChartTile } from "../../model/plot-view.ts";
import type { TileSpecOf } from "../../spec/tile-schema.ts";
import { quote } from "../../suggest.ts";
import type { Findings } from "../findings.ts";
import { findDimension, findNumber, type Scope } from "../scope.ts";
import { clashingDataset, dataTile } from "./parts.ts";
import { filtersOnClick, findSeries } from "./plot-parts.ts";

export function compileChart(spec: TileSpecOf<"chart">, scope: Scope, scopes: Scope[], here: Findings): ChartTile {
  const measures = spec.measure === undefined ? (spec.measures ?? []) : [spec.measure];
  for (const [index, key] of measures.entries()) {
    const atMeasure = spec.measures ? here.at("measures", index) : here.at("measure");
    if (measures.indexOf(key) < index) atMeasure.refuse("schema", `${quote(key)} is listed twice. Keep one.`);
    else findNumber(scope, key, "A chart", atMeasure);
  }

  const x = findDimension(scope, spec.x, here.at("x"));
  const series = spec.series === undefined ? undefined : findSeries(scope, spec.series, x, here.at("series"));
  const clash = x && clashingDataset(x, scopes);
  if (clash && spec.cross_filter) here.at("cross_filter").refuse("reference", clash);

  return {
    type: "chart",
    ...dataTile(spec, scope, 6),
    chart: spec.chart,
    x: x?.name ?? spec.x,
    measures,
    series: series?.name,
    sort: spec.sort,
    limit: spec.limit,
    other: spec.other ?? false,
    crossFilter: spec.cross_filter ?? filtersOnClick(x, scopes),
    viewer: spec.viewer,
  };
}
