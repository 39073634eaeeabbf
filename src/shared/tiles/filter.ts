import { html } from "hono/html";
import type { Filter, Value } from "../model/query.ts";
import type { FilterTile, RelativeWindow } from "../model/view.ts";
import { fieldOf } from "./fields.ts";
import { memberFormatter } from "./format.ts";
import { entryOf, isWindow } from "./selection.ts";
import type { PageContext, TileKind } from "./tile.ts";

const MEMBERS_NAMED = 2;

export function windowLabel({ last, unit }: RelativeWindow): string {
  if (last === 1) return unit === "day" ? "Yesterday" : `Last ${unit}`;
  return `Last ${last} ${unit}s`;
}

export function describeFilter(filter: Filter, format: (member: Value) => string, named: number = Infinity): string {
  const list = (members: Value[]): string =>
    members.slice(0, named).map(format).join(", ") + (members.length > named ? ` +${members.length - named}` : "");
  const { from, to } = filter;
  const parts = [
    filter.in && (list(filter.in) || "Nothing"),
    filter.not_in?.length && `Not ${list(filter.not_in)}`,
    from !== undefined && (to === undefined ? `From ${format(from)}` : `${format(from)} – ${format(to)}`),
    from === undefined && to !== undefined && `Until ${format(to)}`,
    filter.contains && `Contains “${filter.contains}”`,
  ];
  return parts.filter(Boolean).join("; ");
}

/** What is chosen for a dimension, in brief and in full. Undefined if nothing is. */
export function describeChoice(name: string, page: PageContext): { brief: string; full: string } | undefined {
  const choice = entryOf(page.selection, name);
  const filter = entryOf(page.filters, name);
  if (!choice || !filter) return undefined;
  const format = memberFormatter(fieldOf(page.view, name), page.view.locale);
  return {
    brief: isWindow(choice) ? windowLabel(choice) : describeFilter(filter, format, MEMBERS_NAMED),
    full: describeFilter(filter, format),
  };
}

/** The closed control. Its menu asks for members when it opens, so that a click elsewhere doesn't pay for them. */
export const filter: TileKind<FilterTile> = {
  title: () => undefined,
  queries: () => [],

  body(tile, _results, page) {
    const choice = describeChoice(tile.dimension, page);
    return html`<button type="button" class="control${choice && " active"}" data-action="menu" aria-haspopup="dialog" aria-expanded="false" title="${choice?.full}"><span class="label">${tile.label}</span> <span class="choice">${choice?.brief ?? "All"}</span></button>`;
  },
};
