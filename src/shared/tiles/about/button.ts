import { html } from "hono/html";
import type { MeasureView } from "../../model/view.ts";
import type { Html } from "../tile.ts";

/** For all of a tile's measures, or for one column of a table. */
export function aboutButton(column?: MeasureView): Html {
  const label = column ? `About this number: ${column.label}` : "About this number";
  return html`<button type="button" class="info" data-action="about"${column && html` data-measure="${column.key}"`} aria-haspopup="dialog" aria-label="${label}" title="About this number"><svg viewBox="0 0 16 16" aria-hidden="true"><circle cx="8" cy="8" r="6"/><path d="M8 7.2v4M8 4.8v1.3"/></svg></button>`;
}
