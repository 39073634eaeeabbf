import { html } from "hono/html";
import type { MatrixTile } from "../../model/grid-view.ts";
import type { Value } from "../../model/query.ts";
import type { View } from "../../model/view.ts";
import { aboutButton } from "../about/button.ts";
import { drillAttributes, type Members } from "../drill-markup.ts";
import { fieldLabel, fieldOf, measureOf } from "../fields.ts";
import { figureFormatter } from "../format.ts";
import { dataValue, figureCell, memberCell, NO_RECORDS, notes, scrollingTable } from "../markup.ts";
import type { Html, TileKind } from "../tile.ts";
import { memberLabeller } from "./markup.ts";
import { matrixData, matrixFields, matrixQueries } from "./matrix-data.ts";
import { shading } from "./shading.ts";

const TOTAL = html` class="total"`;

function title(tile: MatrixTile, view: View): string {
  const [rows, cols] = [tile.rows, tile.cols].map((name) => fieldLabel(fieldOf(view, name, tile.dataset)));
  return tile.title ?? `${measureOf(view, tile.measure, tile.dataset).label} by ${rows} and ${cols}`;
}

export const matrix: TileKind<MatrixTile> = {
  title,
  actions: aboutButton(),
  queries: matrixQueries,

  body(tile, results, page) {
    const { view } = page;
    const data = matrixData(tile, results, page);
    const { rows, cols, rowTotal, colTotal } = data;
    if (rows.length === 0) return NO_RECORDS;
    const fields = matrixFields(tile, page);
    const [rowLabel, colLabel] = fields.map((field) => memberLabeller(tile, field, page));
    const format = figureFormatter(measureOf(view, tile.measure, tile.dataset), view.locale);
    const values = rows.map((row) => cols.map((col) => data.cell(row, col)));
    const shades = shading(tile.color, values.flat(), format);

    const cell = (value: Value, members: Members, look?: Html): Html =>
      figureCell(format(value), html`${look}${drillAttributes(tile, members)}`);
    const line = (row: Value, place: number): Html => {
      const cells = values[place].map((value, at) =>
        cell(value, { [tile.rows]: row, [tile.cols]: cols[at] }, shades?.of(value)),
      );
      const total = rowTotal && cell(rowTotal(row), { [tile.rows]: row }, TOTAL);
      return html`<tr>${memberCell(row, rowLabel(row))}${cells}${total}</tr>`;
    };

    const headings = cols.map((col) => html`<th scope="col" class="number"${dataValue(col)}>${colLabel(col)}</th>`);
    const head = html`<th scope="col">${fieldLabel(fields[0])}</th>${headings}${rowTotal && html`<th scope="col" class="number total">Total</th>`}`;
    const totals = colTotal && cols.map((col) => cell(colTotal(col), { [tile.cols]: col }));
    const foot =
      totals &&
      html`<tr class="summary"><th scope="row">Total</th>${totals}${rowTotal && cell(data.total ?? null, {}, TOTAL)}</tr>`;
    return html`<p class="across">${fieldLabel(fields[1])}</p>${scrollingTable(title(tile, view), head, html`${rows.map(line)}`, foot)}${shades?.legend}${notes(data.notes)}`;
  },
};
