import { compileChart } from "./chart-tile.ts";

export const PLOT_COMPILERS = { chart: compileChart };
