import { html } from "hono/html";
import type { CustomTile } from "../model/view.ts";
import type { TileKind } from "./tile.ts";

/** The browser puts the author's markup in, so that a tag left open can't swallow the tiles after it. */
export const custom: TileKind<CustomTile> = {
  title: (tile) => tile.title,
  queries: () => [],
  body: () =>
    html`<div class="root"></div><div class="remarks"></div><noscript><p class="empty">This part needs JavaScript.</p></noscript>`,
};
