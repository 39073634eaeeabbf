import type { KpiTile, TableTile } from "./view.ts";

export type GridTile = KpiTile | TableTile;
