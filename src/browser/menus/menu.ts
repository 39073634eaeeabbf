import type { PageAnswer, PageQuery } from "../../shared/model/query.ts";
import type { FilterTile } from "../../shared/model/view.ts";
import type { Selection } from "../../shared/tiles/selection.ts";
import type { PageContext } from "../../shared/tiles/tile.ts";

export interface MenuHost {
  page(): PageContext;
  select(selection: Selection): void;
  ask(query: PageQuery, signal: AbortSignal): Promise<PageAnswer>;
}

export interface MenuContext extends MenuHost {
  tile: FilterTile;
  panel: HTMLElement;
  /** Aborted when the menu closes. */
  signal: AbortSignal;
  close(): void;
}

/** Fills the panel. Returns what to call when the selection has changed. */
export type Menu = (context: MenuContext) => () => void;
