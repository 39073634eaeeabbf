import { html } from "hono/html";
import type { MemberTile } from "../../model/plot-view.ts";
import { drillAttributes, type Members } from "../drill-markup.ts";
import { fieldLabel } from "../fields.ts";
import { type Figure, figureFormatter } from "../format.ts";
import { figureCell, focusButton, memberCell, scrollingTable } from "../markup.ts";
import type { Html } from "../tile.ts";
import type { Category, ChartData, Series } from "./chart-data.ts";

export function figuresOf({ measure, values }: Series, locale: string): Figure[] {
  const format = figureFormatter(measure, locale);
  return values.map((value) => format(value));
}

/** What a mark stands for. Other is no member, and has none. */
export function membersAt(tile: MemberTile, { member }: Category, series?: Series): Members | undefined {
  if (member === undefined) return undefined;
  const split = tile.series !== undefined && series?.member !== undefined && { [tile.series]: series.member };
  return { [tile.x]: member, ...split };
}

export function valuesTable(tile: MemberTile, data: ChartData, title: string, locale: string): Html {
  const { x, categories, series, columns = [], total } = data;
  const figures = series.map((each) => figuresOf(each, locale));
  const heading = ({ label, member, chosen }: Category): Html | string =>
    tile.crossFilter && member !== undefined ? focusButton(tile.x, member, label, chosen) : label;
  const seriesHeading = ({ label, member }: Series): Html | string =>
    tile.type === "stacked" && tile.seriesFilter ? focusButton(tile.series, member, label) : label;
  const cells = (category: Category, row: number): Html[] => [
    ...series.map((each, column) => {
      const members = membersAt(tile, category, each);
      return figureCell(figures[column][row], members && drillAttributes(tile, members, each.measure.key));
    }),
    ...columns.map((column) => figureCell(column.figures[row])),
  ];
  const headings = [...series.map(seriesHeading), ...columns.map(({ label }) => label)];
  const foot =
    total !== undefined &&
    html`<tr><th scope="row">Total</th>${figureCell(figureFormatter(series[0].measure, locale)(total))}${columns.map(() => html`<td></td>`)}</tr>`;
  const head = html`<th scope="col">${fieldLabel(x)}</th>${headings.map((text) => html`<th scope="col" class="number">${text}</th>`)}`;
  const lines = categories.map(
    (category, row) => html`<tr>${memberCell(category.member, heading(category))}${cells(category, row)}</tr>`,
  );
  return scrollingTable(title, head, html`${lines}`, foot);
}
