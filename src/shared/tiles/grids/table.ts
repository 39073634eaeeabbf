import { html } from "hono/html";
import type { TableTile } from "../../model/grid-view.ts";
import type { Query, Value } from "../../model/query.ts";
import type { View } from "../../model/view.ts";
import { aboutButton } from "../about/button.ts";
import { drillAttributes, type Members } from "../drill-markup.ts";
import { datasetOf, fieldLabel, fieldOf, measureOf } from "../fields.ts";
import { figureFormatter, OTHER } from "../format.ts";
import { ariaSort, cutNote, figureCell, memberCell, NO_RECORDS, notes, scrollingTable } from "../markup.ts";
import { noRanking, rankingMeasure, unrankedNote } from "../ranking.ts";
import { isCut } from "../results.ts";
import type { Html, TileKind } from "../tile.ts";
import { memberLabeller } from "./markup.ts";
import { TableViewer } from "./table-viewer.ts";

type Row = Record<string, Value>;

function title(tile: TableTile, view: View): string {
  if (tile.title !== undefined) return tile.title;
  const by = tile.by.map((name) => fieldLabel(fieldOf(view, name, tile.dataset))).join(", ");
  if (!by) return "Totals";
  return tile.measures.length === 1 ? `${measureOf(view, tile.measures[0], tile.dataset).label} by ${by}` : `By ${by}`;
}

export const table: TileKind<TableTile> = {
  title,

  queries(tile, page) {
    const { dataset, by, measures, other } = tile;
    if (by.length === 0) return [{ dataset, measures }];
    const { sort, limit } = new TableViewer(tile, page);
    const rows: Query = { dataset, by, measures, sort, limit, other };
    const total = measures.length > 0 ? [{ dataset, measures }] : [];
    return [rows, ...total];
  },

  body(tile, [result, total], page) {
    const { view } = page;
    if (result.rows.length === 0) return NO_RECORDS;
    const viewer = new TableViewer(tile, page);
    const fields = tile.by.map((name) => fieldOf(view, name, tile.dataset));
    const measures = tile.measures.map((key) => measureOf(view, key, tile.dataset));
    const ranking = rankingMeasure(viewer.sort, datasetOf(view, tile.dataset));
    const unranked = result.unranked ? ranking?.label : undefined;
    const sorted = (name: string): Html | false => unranked === undefined && ariaSort(viewer.sort, name);
    const head = html`${fields.map(
      (field) => html`<th scope="col"${sorted(field.name)}>${viewer.heading(field.name, fieldLabel(field))}</th>`,
    )}${measures.map(
      (measure) =>
        html`<th scope="col" class="number"${sorted(measure.key)}><span>${viewer.heading(measure.key, measure.label)}${aboutButton(measure)}</span></th>`,
    )}`;
    if (unranked !== undefined && isCut(result)) {
      // The headings are the reader's way to another order.
      const headings = tile.viewer?.includes("sort") && scrollingTable(title(tile, view), head, html``);
      return html`${headings}${noRanking(unranked)}${viewer.limitMenu()}`;
    }

    const labellers = fields.map((field) => memberLabeller(tile, field, page));
    const formats = measures.map((measure) => figureFormatter(measure, view.locale));
    const figures = (row: Row, members?: Members): Html[] =>
      measures.map(({ key }, column) =>
        figureCell(formats[column](row[key] ?? null), members && drillAttributes(tile, members, key)),
      );
    const line = (row: Row): Html => {
      const members = fields.map(({ key }, column) => memberCell(row[key], labellers[column](row[key])));
      return html`<tr>${members}${figures(row, Object.fromEntries(fields.map(({ name, key }) => [name, row[key]])))}</tr>`;
    };
    const summary = (label: string, row: Row, members?: Members): Html =>
      html`<tr class="summary"><th scope="row" colspan="${fields.length}">${label}</th>${figures(row, members)}</tr>`;

    const cut = cutNote(result, "first", view.locale);
    return html`${scrollingTable(
      title(tile, view),
      head,
      html`${result.rows.map(line)}${result.other && summary(OTHER, result.other)}`,
      total?.rows[0] && summary("Total", total.rows[0], {}),
    )}${viewer.limitMenu()}${notes([cut && `${cut} rows.${total ? " The total covers them all." : ""}`, unranked && unrankedNote(unranked)])}`;
  },
};
