import { html } from "hono/html";
import type { GaugeTile } from "../../model/plot-view.ts";
import type { View } from "../../model/view.ts";
import { aboutButton } from "../about/button.ts";
import { drillAttributes } from "../drill-markup.ts";
import { measureOf } from "../fields.ts";
import { figureFormatter } from "../format.ts";
import { formatTick } from "../format-number.ts";
import { exactTitle, figureCell, notes } from "../markup.ts";
import type { Html, TileKind } from "../tile.ts";

const ARC = "M10 100A90 90 0 0 1 190 100";

function title(tile: GaugeTile, view: View): string {
  return tile.title ?? measureOf(view, tile.measures[0], tile.dataset).label;
}

function dial({ min, max, target }: GaugeTile, value: number | undefined): Html {
  const along = (point: number): number => Math.min(1, Math.max(0, (point - min) / (max - min)));
  const filled =
    value !== undefined &&
    html`<path class="reading" d="${ARC}" pathLength="100" stroke-dasharray="${(100 * along(value)).toFixed(2)} 200" style="stroke:var(--accent)"/>`;
  const mark =
    target !== undefined &&
    html`<path d="M-3 100H23" stroke-width="2" transform="rotate(${(180 * along(target)).toFixed(2)} 100 100)" style="stroke:var(--ink)"/>`;
  return html`<svg viewBox="0 0 200 100" stroke-width="18" aria-hidden="true"><path d="${ARC}" style="stroke:var(--line)"/>${filled}${mark}</svg>`;
}

/** One arc needs no chart library, so the picture is in the HTML. */
export const gauge: TileKind<GaugeTile> = {
  title,
  actions: aboutButton(),
  queries: ({ dataset, measures }) => [{ dataset, measures }],

  body(tile, [result], { view }) {
    const { min, max, target } = tile;
    const measure = measureOf(view, tile.measures[0], tile.dataset);
    const format = figureFormatter(measure, view.locale);
    const value = result.rows[0][measure.key];
    const figure = format(value);
    const reading = value === null ? undefined : Number(value);
    const bound = (point: number): Html => {
      const text = formatTick(point, measure.unit, view.locale);
      return html`<span${exactTitle({ text, exact: format(point).exact })}>${text}</span>`;
    };
    const scale = Object.entries({ Minimum: min, Maximum: max, Target: target }).flatMap(([label, point]) =>
      point === undefined ? [] : { label, cell: figureCell(format(point)) },
    );
    const columns = [{ label: measure.label, cell: figureCell(figure) }, ...scale];
    const beyond = reading !== undefined && (reading > max ? "Above" : reading < min && "Below");
    return html`<div class="dial"><div>${dial(tile, reading)}<p class="figure" style="--length:${figure.text.length}"${exactTitle(figure)}${drillAttributes(tile, {})}>${figure.text}</p></div>
<p aria-hidden="true">${bound(min)}${target !== undefined && html`<b>Target ${bound(target)}</b>`}${bound(max)}</p></div>
<div class="dial-values"><table><thead><tr>${columns.map(({ label }) => html`<th scope="col">${label}</th>`)}</tr></thead><tbody><tr>${columns.map(({ cell }) => cell)}</tr></tbody></table></div>${notes([beyond && `${beyond} the gauge's range.`])}`;
  },
};
