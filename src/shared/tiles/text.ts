import { html, raw } from "hono/html";
import type { TextTile } from "../model/view.ts";
import type { TileKind } from "./tile.ts";

export const text: TileKind<TextTile> = {
  title: (tile) => tile.title,
  queries: () => [],
  // Safe as it is: the compiler rendered the Markdown with raw HTML escaped.
  body: (tile) => html`<div class="prose">${raw(tile.html)}</div>`,
};
