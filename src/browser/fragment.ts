import { memberText } from "../shared/model/members.ts";
import { GRAINS } from "../shared/model/query.ts";
import type { ValueKind, View } from "../shared/model/view.ts";
import { findField } from "../shared/tiles/fields.ts";
import { lifted } from "../shared/tiles/query-filters.ts";
import { type Choice, defaultSelection, type Selection, sameSelection, withChoice } from "../shared/tiles/selection.ts";
import type { TileState } from "../shared/tiles/tile.ts";

/** A thousand years or more in each unit, which keeps a window within the calendar. */
const MAX_WINDOW = { day: 400_000, week: 60_000, month: 12_000, quarter: 4000, year: 1000 };

/** No dimension's key holds a dot. */
const TILE_STATE = /^tile\.(\d{1,2})$/;

function isOfKind(value: unknown, kind: ValueKind): boolean {
  const isValue = typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  return isValue && memberText(value, kind) !== undefined;
}

export function isChoice(json: unknown, kind: ValueKind): json is Choice {
  if (typeof json !== "object" || json === null || Array.isArray(json)) return false;
  if ("last" in json && "unit" in json) {
    const { last, unit } = json;
    const grain = GRAINS.find((known) => known === unit);
    if (kind !== "date" || !grain || typeof last !== "number") return false;
    return Number.isInteger(last) && last >= 1 && last <= MAX_WINDOW[grain];
  }
  return Object.entries(json).every(([condition, value]) => {
    if (condition === "contains") return typeof value === "string";
    if (condition === "from" || condition === "to") return isOfKind(value, kind);
    if (condition !== "in" && condition !== "not_in") return false;
    return Array.isArray(value) && value.every((member) => member === null || isOfKind(member, kind));
  });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Reads `#region={"in":["eu",null]}&day={}` over the defaults. `whole` is false if a part had to be left out. */
export function readFragment(fragment: string, view: View): { selection: Selection; whole: boolean } {
  let selection = defaultSelection(view);
  let whole = true;
  for (const [name, text] of new URLSearchParams(fragment.replace(/^#/, ""))) {
    if (TILE_STATE.test(name)) continue;
    const field = findField(view, name);
    const choice = parseJson(text);
    if (field && isChoice(choice, field.kind)) selection = withChoice(selection, name, choice);
    // A bare word is an anchor, and claims no filter.
    else if (field || text !== "") whole = false;
  }
  return { selection, whole };
}

/** Reads `#tile.3={"limit":5}`. */
export function readTileState(fragment: string): TileState {
  const state: TileState = {};
  for (const [name, text] of new URLSearchParams(fragment.replace(/^#/, ""))) {
    const index = TILE_STATE.exec(name)?.[1];
    if (index !== undefined) state[Number(index)] = parseJson(text);
  }
  return state;
}

/** Values are JSON, which keeps NULL, `""` and `"null"` apart. A default that is lifted is written `{}`. */
export function writeFragment(selection: Selection, view: View, tileState: TileState = {}): string {
  const defaults = defaultSelection(view);
  const filters = sameSelection(selection, defaults) ? [] : Object.entries({ ...lifted(defaults), ...selection });
  const states = Object.entries(tileState).flatMap(([index, state]) =>
    state == null ? [] : [[`tile.${index}`, state]],
  );
  const entries = [...filters, ...states].map(([name, value]) => [String(name), JSON.stringify(value)]);
  return entries.length > 0 ? `#${new URLSearchParams(entries)}` : "";
}
