export const GRID_STYLES = "";
