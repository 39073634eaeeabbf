import { html } from "hono/html";
import type { TableTile } from "../../model/grid-view.ts";
import { formatCount } from "../format.ts";
import type { Html, PageContext } from "../tile.ts";
import { stateOf } from "../tile-state.ts";
import { stateButton } from "./markup.ts";

const DEFAULT_LIMIT = 500;
const LIMITS = [5, 10, 25, 50, 100, 500, 1000];

/** What a table asks for: the author's order and limit, or the reader's where `viewer` lets them choose. */
export class TableViewer {
  readonly sort: string | undefined;
  readonly limit: number;
  private readonly limits: number[];

  constructor(
    private readonly tile: TableTile,
    private readonly page: PageContext,
  ) {
    const own = tile.limit ?? DEFAULT_LIMIT;
    this.limits = this.allows("limit") ? [...new Set([...LIMITS, own])].sort((a, b) => a - b) : [];
    const columns = this.allows("sort") ? [...tile.by, ...tile.measures] : [];
    const state: { sort?: unknown; limit?: unknown } = stateOf(tile, page) ?? {};
    const chosen = {
      sort: columns.flatMap((name) => [`${name}:asc`, `${name}:desc`]).find((sort) => sort === state.sort),
      limit: this.limits.find((limit) => limit === state.limit),
    };
    this.sort = chosen.sort ?? tile.sort;
    this.limit = chosen.limit ?? own;
  }

  /** A first click puts the largest figures first, or members in their order. The next turns that round. */
  heading(name: string, label: string): Html | string {
    if (!this.allows("sort")) return label;
    const [first, second] = this.tile.measures.includes(name) ? ["desc", "asc"] : ["asc", "desc"];
    const sort = `${name}:${this.sort === `${name}:${first}` ? second : first}`;
    return stateButton({ sort }, label);
  }

  limitMenu(): Html | false {
    const option = (limit: number): Html =>
      html`<option value="${JSON.stringify({ limit })}"${limit === this.limit && " selected"}>${formatCount(limit, this.page.view.locale)}</option>`;
    return (
      this.allows("limit") &&
      html`<label class="row-limit">Rows <select data-action="tile-state" aria-label="Rows to show">${this.limits.map(option)}</select></label>`
    );
  }

  private allows(control: "sort" | "limit"): boolean {
    return this.tile.by.length > 0 && (this.tile.viewer?.includes(control) ?? false);
  }
}
