import { quote } from "../spec/suggest.ts";
import type { DimensionUse, Scope } from "./scope.ts";
import type { KpiTile } from "./view.ts";

type DataTile = Omit<KpiTile, "type" | "measure">;

/** What every tile that shows data has. Keys are picked one by one, so that `intent` stays behind. */
export function dataTile({ w, title, note, height }: Partial<DataTile>, scope: Scope, defaultWidth: number): DataTile {
  return { w: w ?? defaultWidth, dataset: scope.key, title, note, height };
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
