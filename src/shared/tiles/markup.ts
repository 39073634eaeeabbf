import { html } from "hono/html";
import type { Result, Value } from "../model/query.ts";
import { type Figure, formatCount } from "./format.ts";
import { isCut } from "./results.ts";
import type { Html } from "./tile.ts";

export const NO_RECORDS = html`<p class="empty">No records match the filters.</p>`;

/** An attribute that holds the exact value, where rounding has hidden some of it. */
export function exactTitle({ text, exact }: Figure): Html | undefined {
  return text === exact ? undefined : html` title="${exact}"`;
}

/** The raw value behind a cell's text, which a CSV of the tile takes. */
export function dataValue(value: Value | undefined): Html | undefined {
  return value === undefined ? undefined : html` data-value="${JSON.stringify(value)}"`;
}

/** `attributes` start with a space. */
export function figureCell(figure: Figure, attributes?: Html): Html {
  return html`<td${exactTitle(figure)}${dataValue(figure.value)}${attributes}>${figure.text}</td>`;
}

export function memberCell(member: Value | undefined, content: Html | string): Html {
  return html`<th scope="row"${dataValue(member)}>${content}</th>`;
}

export function notes(texts: (string | false | undefined)[]): Html[] {
  return texts.filter(Boolean).map((text) => html`<p class="note">${text}</p>`);
}

/** `Showing the top 10 of 2,000`, if a limit left groups out. */
export function cutNote(result: Result, which: string, locale: string): string | false {
  const [shown, total] = [result.rows.length, result.total_rows].map((count) => formatCount(count, locale));
  return isCut(result) && `Showing the ${which} ${shown} of ${total}`;
}

export function scrollingTable(label: string, head: Html, body: Html, foot?: Html | false): Html {
  return html`<div class="scroll" tabindex="0" role="group" aria-label="${label}"><table>
<thead><tr>${head}</tr></thead>
<tbody>${body}</tbody>
${foot && html`<tfoot>${foot}</tfoot>`}
</table></div>`;
}

/** A button that filters the page by a member. */
export function focusButton(name: string, member: Value | undefined, label: string, chosen?: boolean): Html {
  return html`<button type="button" data-action="focus" data-name="${name}" data-member="${JSON.stringify(member)}"${chosen !== undefined && html` aria-pressed="${String(chosen)}"`}>${label}</button>`;
}

/** For the heading of the column that the rows are in order of. */
export function ariaSort(sort: string | undefined, column: string): Html | false {
  const order = sort === `${column}:asc` ? "ascending" : sort === `${column}:desc` && "descending";
  return order && html` aria-sort="${order}"`;
}
