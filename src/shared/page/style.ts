import type { View } from "../model/view.ts";
import { CONTROL_RULES } from "./styles/controls.ts";
import { DRILL_RULES } from "./styles/drill.ts";
import { GRID_RULES } from "./styles/grids.ts";
import { PAGE_RULES } from "./styles/page.ts";
import { PANEL_RULES } from "./styles/panels.ts";
import { PLOT_RULES } from "./styles/plots.ts";
import { PRINT_RULES } from "./styles/print.ts";
import { TILE_RULES } from "./styles/tiles.ts";
import { themeRules } from "./theme.ts";

/** A later rule overrides an earlier one. */
const RULES = [PAGE_RULES, TILE_RULES, CONTROL_RULES, PANEL_RULES, GRID_RULES, PLOT_RULES, DRILL_RULES, PRINT_RULES];

export function styleSheet(view: Pick<View, "theme" | "layout">): string {
  return themeRules(view) + RULES.join("");
}
