import { html } from "hono/html";
import { GRAINS } from "../../shared/model/query.ts";
import type { FilterTile, RelativeWindow } from "../../shared/model/view.ts";
import { type Field, fieldOf } from "../../shared/tiles/fields.ts";
import { windowLabel } from "../../shared/tiles/filter.ts";
import { type Choice, dayRange, entryOf, isWindow, sameSelection, withChoice } from "../../shared/tiles/selection.ts";
import { actionOf, find, setHtml } from "../dom.ts";
import type { Menu } from "./menu.ts";

const WINDOWS: RelativeWindow[] = [
  { last: 7, unit: "day" },
  { last: 30, unit: "day" },
  { last: 90, unit: "day" },
  { last: 1, unit: "month" },
  { last: 1, unit: "quarter" },
  { last: 12, unit: "month" },
  { last: 1, unit: "year" },
];

const WEEK_WINDOWS: RelativeWindow[] = [1, 4, 13, 52].map((last) => ({ last, unit: "week" }));

function sameChoice(a: Choice, b: Choice): boolean {
  return sameSelection({ choice: a }, { choice: b });
}

/** Windows made of whole buckets of the dimension, and the tile's default if it is another. */
function windowsOf(tile: FilterTile, field: Field): RelativeWindow[] {
  if (field.kind !== "date") return [];
  const coarse = WINDOWS.filter(({ unit }) => GRAINS.indexOf(unit) >= GRAINS.indexOf(field.grain));
  const windows = field.grain === "week" ? WEEK_WINDOWS : coarse;
  const own = tile.default;
  return own && isWindow(own) && !windows.some((window) => sameChoice(window, own)) ? [own, ...windows] : windows;
}

export const rangeMenu: Menu = ({ tile, panel, page, select, close }) => {
  const { view } = page();
  const field = fieldOf(view, tile.dimension, tile.dataset);
  const dated = field.kind === "date";
  const presets: { label: string; choice: Choice }[] = [
    { label: dated ? "All time" : "All", choice: {} },
    ...windowsOf(tile, field).map((window) => ({ label: windowLabel(window), choice: window })),
  ];
  const type = dated ? html`type="date" max="9999-12-31"` : html`type="number" step="any"`;
  const current = entryOf(page().filters, field.name);
  setHtml(
    panel,
    html`<div class="options" role="radiogroup" aria-label="Presets"></div><div class="range"><label><span>From</span><input name="from" ${type} value="${current?.from}"></label><label><span>To</span><input name="to" ${type} value="${current?.to}"></label><button type="button" data-action="apply">Apply</button></div><p class="note" role="status"></p>`,
  );
  const [from, to] = panel.querySelectorAll("input");

  function choose(choice: Choice): void {
    select(withChoice(page().selection, field.name, choice));
    close();
  }

  // The inputs' own text is used, never a Date, so the reader's zone can't move a day.
  function apply(): void {
    if (!from.reportValidity() || !to.reportValidity()) return;
    const ends = { ...(from.value && { from: from.value }), ...(to.value && { to: to.value }) };
    if (from.valueAsNumber > to.valueAsNumber) find(panel, ".note").textContent = "The range ends before it starts.";
    else choose(dated ? dayRange(view, field.name, ends) : ends);
  }

  panel.addEventListener("click", (event) => {
    const { action, preset } = actionOf(event)?.dataset ?? {};
    if (action === "preset") choose(presets[Number(preset)].choice);
    if (action === "apply") apply();
  });
  panel.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    // Or the same key press would go on to open the menu again.
    event.preventDefault();
    apply();
  });

  return () => {
    const chosen = entryOf(page().selection, field.name) ?? {};
    const options = presets.map(
      ({ label, choice }, index) =>
        html`<button type="button" class="option" role="radio" aria-checked="${String(sameChoice(choice, chosen))}" data-action="preset" data-preset="${index}">${label}</button>`,
    );
    setHtml(find(panel, ".options"), html`${options}`);
  };
};
