import { chart } from "../chart.ts";

export const PLOT_KINDS = { chart };
