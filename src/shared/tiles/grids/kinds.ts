import { kpi } from "../kpi.ts";
import { table } from "../table.ts";

export const GRID_KINDS = { kpi, table };
