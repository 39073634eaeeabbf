import { html } from "hono/html";
import type { MemberTile } from "../../model/plot-view.ts";
import type { View } from "../../model/view.ts";
import { aboutButton } from "../about/button.ts";
import { fieldLabel, fieldOf, measureOf } from "../fields.ts";
import { NO_RECORDS, notes } from "../markup.ts";
import { noRanking } from "../ranking.ts";
import type { Html } from "../tile.ts";
import type { ChartData } from "./chart-data.ts";
import { valuesTable } from "./values-table.ts";

const HEIGHT_PX = 260;

function title(tile: MemberTile, view: View): string {
  if (tile.title !== undefined) return tile.title;
  const measures = tile.measures.map((key) => measureOf(view, key, tile.dataset).label);
  const fields = [tile.x, tile.series ?? []].flat().map((name) => fieldOf(view, name, tile.dataset));
  return `${measures.join(", ")} by ${fields.map(fieldLabel).join(" and ")}`;
}

/** The header of every tile that has a picture over a table. */
export const PLOT_HEADER = {
  title,
  actions: html`<button type="button" class="toggle" data-action="values" aria-pressed="false" aria-label="Show values as a table" title="Show values as a table"><svg viewBox="0 0 16 16" aria-hidden="true"><rect x="2" y="3" width="12" height="10" rx="1.5"/><path d="M2 6.5h12M6.5 6.5V13"/></svg></button>${aboutButton()}`,
};

export function swatch(color: string): Html {
  return html`<i class="swatch" style="background:var(--${color})"></i>`;
}

export function legend(entries: { color: string; label: string }[]): Html {
  return html`<ul class="legend">${entries.map(({ color, label }) => html`<li>${swatch(color)}${label}</li>`)}</ul>`;
}

interface Dressing {
  /** In pixels, where the author gives none. */
  height?: number;
  /** Puts a legend around the stage. */
  around?(stage: Html): Html;
}

/** The markup is a table of the values. The browser draws the picture over it once ECharts has loaded. */
export function plotBody(
  tile: MemberTile,
  data: ChartData,
  view: View,
  { height = HEIGHT_PX, around }: Dressing = {},
): Html {
  if (data.categories.length === 0) return NO_RECORDS;
  if (data.unrankedBy !== undefined) return noRanking(data.unrankedBy);
  const table = valuesTable(tile, data, title(tile, view), view.locale);
  const stage = html`<div class="stage" style="--natural:${Math.max(height, HEIGHT_PX)}px"><div class="plot" aria-hidden="true"></div>${table}</div>`;
  return html`${around && !data.undrawn ? around(stage) : stage}${notes(data.notes)}`;
}
