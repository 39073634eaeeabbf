import { compileChart } from "./chart-tile.ts";
import type { TileCompilers } from "./tile-parts.ts";

export const PLOT_COMPILERS: TileCompilers = { chart: compileChart };
