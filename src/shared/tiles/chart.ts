import { html } from "hono/html";
import type { ChartTile, View } from "../compile/view.ts";
import { aboutButton } from "./about/button.ts";
import { type Category, type ChartData, chartData } from "./chart-data.ts";
import { chartFollowUp, chartQueries } from "./chart-queries.ts";
import { fieldLabel, fieldOf, measureOf } from "./fields.ts";
import { groupingOf } from "./figure-tile.ts";
import { figureFormatter } from "./format.ts";
import { figureCell, NO_RECORDS, notes } from "./markup.ts";
import { noRanking } from "./ranking.ts";
import type { Html, TileKind } from "./tile.ts";

export const NOT_LOADED = { text: "?", exact: "Not loaded" };

function title(tile: ChartTile, view: View): string {
  if (tile.title !== undefined) return tile.title;
  const measures = tile.measures.map((key) => measureOf(view, key, tile.dataset).label);
  const fields = groupingOf(tile).map((name) => fieldOf(view, name, tile.dataset));
  return `${measures.join(", ")} by ${fields.map(fieldLabel).join(" and ")}`;
}

/** In pixels: room for each horizontal bar, or for each panel. */
function naturalHeight(tile: ChartTile, { categories, panels }: ChartData): number {
  if (tile.chart !== "hbar") return 130 + panels.length * 130;
  const barsInGroup = Math.max(...panels.map((panel) => panel.length));
  return Math.max(260, 30 + categories.length * (14 + 10 * barsInGroup));
}

export function swatch(color: string): Html {
  return html`<i class="swatch" style="background:var(--${color})"></i>`;
}

function legend(tile: ChartTile, { series }: ChartData): Html | undefined {
  if (series.length < 2 && !tile.series) return undefined;
  return html`<ul class="legend">${series.map(({ color, label }) => html`<li>${swatch(color)}${label}</li>`)}</ul>`;
}

function valuesTable(tile: ChartTile, { x, categories, series }: ChartData, view: View): Html {
  const formats = series.map(({ measure }) => figureFormatter(measure, view.locale));
  const heading = ({ label, member, chosen }: Category): Html | string =>
    tile.crossFilter && member !== undefined
      ? html`<button type="button" data-action="focus" data-name="${tile.x}" data-member="${JSON.stringify(member)}" aria-pressed="${String(chosen)}">${label}</button>`
      : label;
  const cells = (row: number): Html[] =>
    series.map(({ values }, column) =>
      figureCell(values[row] === undefined ? NOT_LOADED : formats[column](values[row])),
    );
  return html`<div class="scroll" tabindex="0" role="group" aria-label="${title(tile, view)}"><table>
<thead><tr><th scope="col">${fieldLabel(x)}</th>${series.map(({ label }) => html`<th scope="col" class="number">${label}</th>`)}</tr></thead>
<tbody>${categories.map((category, row) => html`<tr><th scope="row">${heading(category)}</th>${cells(row)}</tr>`)}</tbody>
</table></div>`;
}

/** The markup is a table of the values. The browser draws the picture over it once ECharts has loaded. */
export const chart: TileKind<ChartTile> = {
  title,
  actions: html`<button type="button" class="toggle" data-action="values" aria-pressed="false" aria-label="Show values as a table" title="Show values as a table"><svg viewBox="0 0 16 16" aria-hidden="true"><rect x="2" y="3" width="12" height="10" rx="1.5"/><path d="M2 6.5h12M6.5 6.5V13"/></svg></button>${aboutButton()}`,
  queries: chartQueries,
  followUp: chartFollowUp,

  body(tile, results, page) {
    const data = chartData(tile, results, page);
    if (data.categories.length === 0) return NO_RECORDS;
    if (data.unrankedBy !== undefined) return noRanking(data.unrankedBy);
    return html`${legend(tile, data)}<div class="stage" style="--natural:${naturalHeight(tile, data)}px"><div class="plot" aria-hidden="true"></div>${valuesTable(tile, data, page.view)}</div>${notes(data.notes)}`;
  },
};
