import { html } from "hono/html";
import type { Tile, View } from "../compile/view.ts";
import type { Result } from "../engine/query.ts";
import { fieldLabel, fieldOf, measureOf } from "./fields.ts";
import { kindOf } from "./kinds.ts";
import { notes } from "./markup.ts";
import type { Html, PageContext } from "./tile.ts";

export const TILE_FAILED = html`<p class="empty failed">These figures could not be loaded.</p>`;

/** What every tile must own up to: filters that don't reach it, and figures that can't be exact. */
function caveats(tile: Tile, results: Result[], view: View): string[] {
  if (!("dataset" in tile)) return [];
  const ignored = results.flatMap((result) => result.ignored_filters ?? []);
  const labels = new Set(ignored.map((name) => fieldLabel(fieldOf(view, name))));
  const reasons = results
    .flatMap((result) => result.unavailable ?? [])
    .map(({ measure, reason }) => `${measureOf(view, measure, tile.dataset).label}: ${reason}`);
  return [...(labels.size > 0 ? [`Not filtered by ${[...labels].join(", ")}.`] : []), ...new Set(reasons)];
}

/** The part of a tile that changes with the filters. A fault in it stays in it. */
export function tileBody(tile: Tile, results: Result[], page: PageContext): Html {
  try {
    return html`${kindOf(tile).body(tile, results, page)}${notes(caveats(tile, results, page.view))}`;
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
  const height = "height" in tile && tile.height ? `;--height:${tile.height}px` : "";
  return html`<section id="tile-${index}" class="tile ${tile.type}${asks && " figures"}${tile.w <= 4 && " narrow"}${tile.w === 12 && " full"}" style="--w:${tile.w}${height}">
${title && html`<header><h2>${title}</h2>${kind.actions}</header>`}<div class="body">${body}</div>${"note" in tile && notes([tile.note])}
</section>`;
}
