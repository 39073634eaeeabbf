import { html } from "hono/html";
import type { ChartTile, ValueOrder } from "../../model/plot-view.ts";
import { fieldLabel, fieldOf } from "../fields.ts";
import { formatCount } from "../format.ts";
import type { Html, PageContext } from "../tile.ts";
import { stateOf } from "../tile-state.ts";

const LIMITS = [5, 10, 25, 50, 100];

interface Viewing {
  sort?: ValueOrder | "member";
  limit?: number;
}

/** The reader's choices, as far as the author offers them. */
function viewingOf(tile: ChartTile, page: PageContext): Viewing {
  const { viewer = [] } = tile;
  if (viewer.length === 0) return {};
  const { sort, limit } = Object(stateOf(tile, page));
  return {
    sort: viewer.includes("sort") && ["member", "value-desc", "value-asc"].includes(sort) ? sort : undefined,
    limit: viewer.includes("limit") && LIMITS.includes(limit) ? limit : undefined,
  };
}

export function asViewed(tile: ChartTile, page: PageContext): ChartTile {
  const { sort = tile.sort, limit = tile.limit } = viewingOf(tile, page);
  return { ...tile, sort: sort === "member" ? undefined : sort, limit };
}

export function viewerControls(tile: ChartTile, page: PageContext): Html | undefined {
  if (!tile.viewer?.length) return undefined;
  const viewing = viewingOf(tile, page);

  function menu<Key extends keyof Viewing>(
    key: Key,
    label: string,
    own: Viewing[Key],
    choices: [Viewing[Key], string][],
  ): Html {
    const options = choices.map(([choice, text]) => {
      const state = JSON.stringify({ [key]: choice === own ? null : choice });
      return html`<option value="${state}"${choice === (viewing[key] ?? own) && " selected"}>${text}</option>`;
    });
    return html`<label>${label}<select data-action="tile-state" data-name="${key}" aria-label="${label}">${options}</select></label>`;
  }

  const orders: [Viewing["sort"], string][] = [
    ["member", `By ${fieldLabel(fieldOf(page.view, tile.x, tile.dataset))}`],
    ["value-desc", "Highest first"],
    ["value-asc", "Lowest first"],
  ];
  const limits = [...new Set([tile.limit, ...LIMITS])]
    .sort((a = Infinity, b = Infinity) => a - b)
    .map((limit): [number | undefined, string] => [limit, limit ? formatCount(limit, page.view.locale) : "Default"]);
  return html`<div class="chart-controls">${tile.viewer.includes("sort") && menu("sort", "Sort", tile.sort ?? "member", orders)}${tile.viewer.includes("limit") && menu("limit", "Show", tile.limit, limits)}</div>`;
}
