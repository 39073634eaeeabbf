import { html } from "hono/html";
import type { Result } from "../model/query.ts";
import type { Tile } from "../model/view.ts";
import { caveats } from "./caveats.ts";
import { tileTools } from "./drill-markup.ts";
import { showsFigures } from "./figure-tile.ts";
import { kindOf } from "./kinds.ts";
import { notes } from "./markup.ts";
import type { Html, PageContext } from "./tile.ts";

export const TILE_FAILED = html`<p class="empty failed">These figures could not be loaded.</p>`;

/** An exported file waits for nothing, so the style sheet picks the words. */
const TILE_UPDATING = html`<p class="empty updating"><span><i class="spinner"></i>Updating</span><span>This data is not in this file.</span></p>`;

/** The part of a tile that changes with the filters. A fault in it stays in it. */
export function tileBody(tile: Tile, results: Result[], page: PageContext): Html {
  if (results.some(({ updating }) => updating)) return TILE_UPDATING;
  try {
    return html`${kindOf(tile).body(tile, results, page)}${showsFigures(tile) && notes(caveats(tile, results, page))}`;
  } catch (error) {
    console.error(error);
    return TILE_FAILED;
  }
}

/** Without `results`, a tile that shows figures is left blank for the browser to fill. */
export function tileFrame(tile: Tile, index: number, results: Result[] | undefined, page: PageContext): Html {
  const kind = kindOf(tile);
  const title = kind.title(tile, page.view);
  const asks = kind.queries(tile, page).length > 0;
  const body = asks && !results ? undefined : tileBody(tile, results ?? [], page);
  const actions =
    (asks || ("drill" in tile && tile.drill)) &&
    html`<div class="actions">${tileTools(tile, index)}${kind.actions}</div>`;
  const height = "height" in tile && tile.height ? `;--height:${tile.height}px` : "";
  return html`<section id="tile-${index}" class="tile ${tile.type}${asks && " figures"}${"bare" in tile && " bare"}${tile.w <= 4 && " narrow"}${tile.w === 12 && " full"}" style="--w:${tile.w}${height}">
${(title || actions) && html`<header>${title && html`<h2>${title}</h2>`}${actions}</header>`}<div class="body">${body}</div>${"note" in tile && notes([tile.note])}
</section>`;
}
