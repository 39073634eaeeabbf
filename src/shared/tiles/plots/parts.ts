import { html } from "hono/html";
import type { PartsTile } from "../../model/plot-view.ts";
import type { Query, Result } from "../../model/query.ts";
import { exactTitle } from "../markup.ts";
import { isCut } from "../results.ts";
import type { Html, PageContext, TileKind } from "../tile.ts";
import { type ChartData, chartData } from "./chart-data.ts";
import { colorsOf, paletteQuery } from "./colors.ts";
import { PLOT_HEADER, plotBody, swatch } from "./markup.ts";
import { axisQuery } from "./queries.ts";
import { isNegative, NOT_SHOWN, negativeNote, remainder, shareFigure, shareOf } from "./shares.ts";
import { figuresOf } from "./values-table.ts";

export interface PartsData extends ChartData {
  /** For each category. */
  colors: string[];
  /** How much of the total a limit leaves out, where there is no Other. */
  rest: number;
}

/** The parts and their total. */
export function wholeQueries(tile: PartsTile, page: PageContext): Query[] {
  const parts = axisQuery(tile, page);
  const { dataset, measures, filters } = parts;
  return [parts, { dataset, measures, filters }];
}

function partsQueries(tile: PartsTile, page: PageContext): Query[] {
  const [parts, total] = wholeQueries(tile, page);
  // A negative part would rank last, where a limit hides it.
  const lowest = { ...parts, sort: `${tile.measures[0]}:asc`, limit: 1, other: false };
  return [parts, total, lowest, ...(tile.type === "treemap" ? [] : [paletteQuery(tile, tile.x, page)])];
}

export function partsData(tile: PartsTile, [parts, whole, lowest, palette]: Result[], page: PageContext): PartsData {
  const data = chartData(tile, [parts], page);
  const [{ values, measure, label, unavailable }] = data.series;
  const total = whole.rows[0][measure.key];
  const members = parts.rows.map((row) => row[data.x.key]);
  const colors = [...(palette ? colorsOf(members, data.x, palette) : members.map(() => "accent")), "other"];
  const rest = isCut(parts) && !parts.other ? remainder(total, values) : 0;

  const negative = isNegative(lowest.rows[0]?.[measure.key]);
  if (negative || unavailable || !(Number(total) > 0)) {
    const why = negative ? negativeNote(label) : "Not drawn: there is no total above zero to divide.";
    return { ...data, colors, rest, total, undrawn: true, notes: [why, ...data.notes] };
  }
  const shares = values.map((value) => shareFigure(shareOf(value, total), page.view.locale));
  const notes = [...data.notes, rest > 0 && "Shares are of the total, which includes those not shown."];
  return { ...data, colors, rest, total, columns: [{ label: "Share", figures: shares }], notes };
}

function sliceList({ categories, colors, columns = [], series, rest }: PartsData, locale: string): Html {
  const figures = figuresOf(series[0], locale);
  const slices = categories.map(({ label }, row) => {
    const { text } = columns[0].figures[row];
    return html`<li${exactTitle({ text, exact: figures[row].exact })}>${swatch(colors[row])}<span>${label}</span><b>${text}</b></li>`;
  });
  return html`<ul class="legend">${slices}${rest > 0 && html`<li>${swatch(NOT_SHOWN.color)}<span>${NOT_SHOWN.label}</span></li>`}</ul>`;
}

/** A pie, a donut or a treemap. */
export const parts: TileKind<PartsTile> = {
  ...PLOT_HEADER,
  queries: partsQueries,

  body(tile, results, page) {
    const data = partsData(tile, results, page);
    if (tile.type === "treemap") return plotBody(tile, data, page.view);
    return plotBody(tile, data, page.view, {
      around: (stage) => html`<div class="slices">${stage}${sliceList(data, page.view.locale)}</div>`,
    });
  },
};
