import { html } from "hono/html";
import type { MatrixTile } from "../../model/grid-view.ts";
import type { Value } from "../../model/query.ts";
import type { Figure } from "../format.ts";
import { exactTitle } from "../markup.ts";
import type { Html } from "../tile.ts";

export interface Shading {
  /** A cell's attributes. The style sheet turns `--heat`, from 0 to 1, into a colour that text can be read on. */
  of(value: Value | undefined): Html | undefined;
  legend: Html;
}

/** Diverging colours are blue and orange whatever the accent, so that they can be told apart. */
function shade(heat: number, color: MatrixTile["color"]): Html {
  const side = color === "diverging" && (heat < 0 ? " below" : " above");
  return html` class="shade${side}" style="--heat:${Math.abs(heat).toFixed(2)}"`;
}

/** `heat` runs from the least figure to the greatest. `diverging` runs both ways from zero, at one rate. */
export function shading(
  color: MatrixTile["color"],
  values: (Value | undefined)[],
  format: (value: Value) => Figure,
): Shading | undefined {
  const figures = values.filter((value) => value !== null && value !== undefined);
  if (!color || figures.length === 0) return undefined;
  figures.sort((a, b) => Number(a) - Number(b));
  const ends = [figures[0], figures[figures.length - 1]];
  const [least, greatest] = ends.map(Number);
  const heatOf = (value: number): number => {
    if (color === "diverging") return value / (Math.max(-least, greatest) || 1);
    return greatest > least ? (value - least) / (greatest - least) : 0.5;
  };
  const steps = Array.from({ length: 7 }, (_, step) => heatOf(least + ((greatest - least) * step) / 6));
  const [from, to] = ends.map(format).map((end) => html`<span${exactTitle(end)}>${end.text}</span>`);
  return {
    of: (value) => (value === null || value === undefined ? undefined : shade(heatOf(Number(value)), color)),
    legend: html`<p class="scale" aria-hidden="true">${from}<span>${steps.map((heat) => html`<i${shade(heat, color)}></i>`)}</span>${to}</p>`,
  };
}
