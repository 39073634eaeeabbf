import { html } from "hono/html";
import type { KpiTile } from "../../model/grid-view.ts";
import type { Value } from "../../model/query.ts";
import type { View } from "../../model/view.ts";
import { measureOf } from "../fields.ts";
import { figureFormatter, NO_FIGURE } from "../format.ts";
import { formatNumber } from "../format-number.ts";
import { exactTitle } from "../markup.ts";
import type { Html } from "../tile.ts";
import type { KpiBase, KpiData } from "./data.ts";
import { dayName, spanName } from "./periods.ts";

function noChange(reason: string): Html {
  return html`<p class="change"><b>${NO_FIGURE}</b> ${reason}</p>`;
}

function whyNoChange(value: Value, base: KpiBase): string | undefined {
  if (base.value === undefined) return "is not loaded";
  if (base.value === null) return base.unavailable ? "has no exact figure" : "has nothing to compare with";
  if (Number(base.value) === 0) return "is zero";
  return value === null ? "has a figure, but this period has none" : undefined;
}

/** Against the size of the base, so that a fall is a fall below zero too. */
function changeMark(value: Value, base: Value | undefined, unlike: boolean, locale: string): Html {
  const change = (Number(value) - Number(base)) / Math.abs(Number(base));
  if (change === 0) return html`<b>${value === base ? "No change" : "Almost no change"}</b>`;
  const size = formatNumber(Math.abs(change), { kind: "percent" }, locale);
  const [style, word] = change > 0 ? ["up", "Up"] : ["down", "Down"];
  return html`<b class="${style}${unlike && " unlike"}">${word} ${size}</b>`;
}

export function changeLine(tile: KpiTile, { value, period, base }: KpiData, view: View): Html | undefined {
  if (!tile.compare) return undefined;
  if (!period) return tile.range === undefined ? undefined : noChange("Choose a range of dates to compare");
  if (!period.part) return noChange("Not compared: the filters leave scattered days");
  if (!base) return noChange("Not compared: the calendar has no such period");

  const name = spanName(base.span, view);
  const reason = whyNoChange(value, base);
  if (reason) return noChange(`vs ${name}, which ${reason}`);
  const short = !period.over || period.dataEnds !== undefined;
  const late = base.dataStarts && `. Data starts ${dayName(base.dataStarts, view)}`;
  const before = figureFormatter(measureOf(view, tile.measure, tile.dataset), view.locale)(base.value ?? null);
  return html`<p class="change">${changeMark(value, base.value, short || late !== undefined, view.locale)} <span>vs ${short && "all of "}${name} (<span${exactTitle(before)}>${before.text}</span>)${late}</span></p>`;
}
