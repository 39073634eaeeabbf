import { splitGrain } from "../../model/calendar.ts";
import type { DatasetView, DimensionView, View } from "../../model/view.ts";
import type { Spec } from "../../spec/schema.ts";
import { quote } from "../../suggest.ts";
import type { Findings } from "../findings.ts";
import { findDataset } from "../scope.ts";

/** The keys under which a tile names what it groups by. */
const GROUPING_KEYS = ["x", "series", "rows", "cols", "levels", "point", "group", "columns", "period"];

function clickedDimensions(tile: object, { dimensions }: DatasetView): DimensionView[] {
  const named = Object.entries(tile).flatMap(([key, value]) => (GROUPING_KEYS.includes(key) ? value : []));
  return dimensions.filter(({ key }) => named.some((name) => splitGrain(String(name)).key === key));
}

function checkTarget(target: DatasetView, clicked: DimensionView[], here: Findings): void {
  const name = quote(target.key);
  if (target.inFile && !target.exposesRecords) {
    const remedy = 'Give it "mode: rows" or "mode: hybrid", which shows its records to every reader.';
    here.refuse("needs_rows", `${name} ships only totals, so it has no rows to open. ${remedy}`);
  } else target.exposesRecords = true;
  for (const { key, kind } of clicked) {
    const found = target.dimensions.find((dimension) => dimension.key === key);
    if (found?.kind === kind) continue;
    const cause = found ? `it holds ${kind} here and ${found.kind} in ${name}` : `${name} has no such dimension`;
    here.refuse("reference", `A click on this tile sets ${quote(key)}, but ${cause}. Declare it alike in both.`);
  }
}

/** Opens the records of each `drill` target to readers, or refuses it if it can't list the rows behind a figure. */
export function checkDrills(spec: Spec, view: View, findings: Findings): void {
  for (const [index, tile] of (spec.tiles ?? []).entries()) {
    if (!("drill" in tile) || tile.drill === undefined) continue;
    const here = findings.at("tiles", index, "drill");
    const own = tile.dataset === undefined ? view.datasets[0] : view.datasets.find(({ key }) => key === tile.dataset);
    const target = findDataset(view.datasets, tile.drill, here);
    if (target) checkTarget(target, own ? clickedDimensions(tile, own) : [], here);
  }
  for (const dataset of view.datasets) {
    if (!spec.datasets[dataset.key]?.detail?.length || dataset.exposesRecords) continue;
    const message = `No tile has "drill: ${dataset.key}", so no reader sees these columns.`;
    findings.at("datasets", dataset.key, "detail").advise("detail_unused", message);
  }
}
