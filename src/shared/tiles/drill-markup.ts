import { html } from "hono/html";
import type { Value } from "../model/query.ts";
import type { Html } from "./tile.ts";

/** By dimension, each with its grain. */
export type Members = Record<string, Value>;

interface MayDrill {
  type: string;
  drill?: string;
}

const CSV_ICON = html`<svg viewBox="0 0 16 16" aria-hidden="true"><path d="M8 2.5v7.5M5 7.2l3 3 3-3M3 11v2.5h10V11"/></svg>`;
const ROWS_ICON = html`<svg viewBox="0 0 16 16" aria-hidden="true"><path d="M2.5 4H4M6 4h7.5M2.5 8H4M6 8h7.5M2.5 12H4M6 12h7.5"/></svg>`;

/** Makes an element open the rows behind its figure. A tile with several measures names the figure's. */
export function drillAttributes({ drill }: MayDrill, members: Members, measure?: string): Html | undefined {
  if (drill === undefined) return undefined;
  const ofMeasure = measure !== undefined && html` data-drill-measure="${measure}"`;
  return html` data-drill="${JSON.stringify(members)}"${ofMeasure} tabindex="0" aria-description="Opens its rows"`;
}

/** The buttons in a data tile's header. */
export function tileTools({ drill }: MayDrill, index: number): Html {
  const rows = html`<button type="button" class="info tool" data-action="rows" data-tile="${index}" aria-haspopup="dialog" aria-label="Rows" title="Show the rows">${ROWS_ICON}</button>`;
  return html`${drill !== undefined && rows}<button type="button" class="info tool" data-action="csv" data-tile="${index}" aria-label="Download as CSV" title="Download as CSV">${CSV_ICON}</button>`;
}
