import { kpi } from "../kpi.ts";
import { table } from "../table.ts";
import { drilldown } from "./drilldown.ts";
import { matrix } from "./matrix.ts";

export const GRID_KINDS = { kpi, table, matrix, heatmap: matrix, drilldown };
