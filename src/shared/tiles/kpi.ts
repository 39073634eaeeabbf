import { html } from "hono/html";
import type { KpiTile } from "../compile/view.ts";
import { aboutButton } from "./about/button.ts";
import { measureOf } from "./fields.ts";
import { figureFormatter } from "./format.ts";
import { exactTitle } from "./markup.ts";
import type { TileKind } from "./tile.ts";

export const kpi: TileKind<KpiTile> = {
  title: (tile, view) => tile.title ?? measureOf(view, tile.measure, tile.dataset).label,

  actions: aboutButton(),

  queries: (tile) => [{ dataset: tile.dataset, measures: [tile.measure] }],

  body(tile, [result], { view }) {
    const format = figureFormatter(measureOf(view, tile.measure, tile.dataset), view.locale);
    const figure = format(result.rows[0]?.[tile.measure] ?? null);
    // The style sheet shrinks a long figure to fit, by its length.
    return html`<p class="figure" style="--length:${figure.text.length}"${exactTitle(figure)}>${figure.text}</p>`;
  },
};
