import type { DataTile } from "../../model/data-tile.ts";
import { quote } from "../../suggest.ts";
import type { DimensionUse, Scope } from "../scope.ts";

/** What every tile that shows data has. Keys are picked one by one, so that `intent` stays behind. */
export function dataTile(spec: Partial<DataTile>, scope: Scope, defaultWidth: number): DataTile {
  const { w = defaultWidth, title, note, height, drill } = spec;
  return { w, dataset: scope.key, title, note, height, drill };
}

/** A filter reaches every dataset that has its dimension. Says why it can't, if their members differ in kind. */
export function clashingDataset({ key, kind }: DimensionUse, scopes: Scope[]): string | undefined {
  for (const scope of scopes) {
    const other = scope.dimensions.get(key)?.kind;
    if (!kind || !other || other === kind) continue;
    const cause = `${quote(key)} has ${kind} members here and ${other} members in the dataset ${quote(scope.key)}`;
    return `${cause}, so one filter can't reach both. Give them one type in the SQL, or rename one.`;
  }
  return undefined;
}

/** Those of a tile's dimensions by which the whole page can be filtered. */
export function crossFilters(dimensions: (DimensionUse | undefined)[], scopes: Scope[]): string[] {
  return dimensions.flatMap((dimension) => (dimension && !clashingDataset(dimension, scopes) ? dimension.name : []));
}
