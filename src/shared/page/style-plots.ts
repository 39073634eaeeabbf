export const PLOT_STYLES = "";
