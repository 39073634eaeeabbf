import { html } from "hono/html";
import type { TableTile, View } from "../compile/view.ts";
import type { Query, Value } from "../engine/query.ts";
import { aboutButton } from "./about/button.ts";
import { datasetOf, fieldLabel, fieldOf, measureOf } from "./fields.ts";
import { figureFormatter, memberFormatter, OTHER } from "./format.ts";
import { cutNote, figureCell, isCut, NO_RECORDS, notes } from "./markup.ts";
import { noRanking, rankingMeasure, unrankedNote } from "./ranking.ts";
import type { Html, TileKind } from "./tile.ts";

const DEFAULT_LIMIT = 500;

type Row = Record<string, Value>;

function title(tile: TableTile, view: View): string {
  if (tile.title !== undefined) return tile.title;
  const by = tile.by.map((name) => fieldLabel(fieldOf(view, name, tile.dataset))).join(", ");
  if (!by) return "Totals";
  return tile.measures.length === 1 ? `${measureOf(view, tile.measures[0], tile.dataset).label} by ${by}` : `By ${by}`;
}

export const table: TileKind<TableTile> = {
  title,

  queries({ dataset, by, measures, sort, limit = DEFAULT_LIMIT, other }) {
    if (by.length === 0) return [{ dataset, measures }];
    const rows: Query = { dataset, by, measures, sort, limit, other };
    const total = measures.length > 0 ? [{ dataset, measures }] : [];
    return [rows, ...total];
  },

  body(tile, [result, total], { view }) {
    if (result.rows.length === 0) return NO_RECORDS;
    const ranking = rankingMeasure(tile.sort, datasetOf(view, tile.dataset));
    const unranked = result.unranked ? ranking?.label : undefined;
    if (unranked !== undefined && isCut(result)) return noRanking(unranked);
    const fields = tile.by.map((name) => fieldOf(view, name, tile.dataset));
    const measures = tile.measures.map((key) => measureOf(view, key, tile.dataset));
    const memberFormats = fields.map((field) => memberFormatter(field, view.locale));
    const figureFormats = measures.map((measure) => figureFormatter(measure, view.locale));

    const members = (row: Row): Html[] =>
      fields.map(({ key }, column) => html`<th scope="row">${memberFormats[column](row[key])}</th>`);
    const figures = (row: Row): Html[] =>
      measures.map(({ key }, column) => figureCell(figureFormats[column](row[key] ?? null)));
    const summary = (label: string, row: Row): Html =>
      html`<tr class="summary"><th scope="row" colspan="${fields.length}">${label}</th>${figures(row)}</tr>`;

    const cut = cutNote(result, "first", view.locale);
    return html`<div class="scroll" tabindex="0" role="group" aria-label="${title(tile, view)}"><table>
<thead><tr>${fields.map((field) => html`<th scope="col">${fieldLabel(field)}</th>`)}${measures.map(
      (measure) => html`<th scope="col" class="number"><span>${measure.label}${aboutButton(measure)}</span></th>`,
    )}</tr></thead>
<tbody>${result.rows.map((row) => html`<tr>${members(row)}${figures(row)}</tr>`)}${result.other && summary(OTHER, result.other)}</tbody>
${total?.rows[0] && html`<tfoot>${summary("Total", total.rows[0])}</tfoot>`}
</table></div>${notes([cut && `${cut} rows.${total ? " The total covers them all." : ""}`, unranked && unrankedNote(unranked)])}`;
  },
};
