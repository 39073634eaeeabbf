import { html } from "hono/html";
import type { Value } from "../../engine/query.ts";
import type { Field } from "../fields.ts";
import { memberFormatter } from "../format.ts";
import { chosenMembers, sameMember } from "../selection.ts";
import type { Html, PageContext } from "../tile.ts";

/** Writes members as buttons that filter the page, where the tile may filter by their dimension. */
export function memberLabeller(
  { crossFilters }: { crossFilters?: string[] },
  field: Field,
  page: PageContext,
): (member: Value) => Html | string {
  const format = memberFormatter(field, page.view.locale);
  if (!crossFilters?.includes(field.name)) return format;
  const chosen = chosenMembers(page.selection, field.name);
  return (member) =>
    html`<button type="button" data-action="focus" data-name="${field.name}" data-member="${JSON.stringify(member)}" aria-pressed="${String(chosen.some((each) => sameMember(each, member)))}">${format(member)}</button>`;
}

/** A button that sets the tile's state. Null clears it. */
export function stateButton(state: unknown, label: string): Html {
  return html`<button type="button" data-action="tile-state" data-state="${JSON.stringify(state)}">${label}</button>`;
}

export function scrollingTable(label: string, head: Html, body: Html, foot?: Html | false): Html {
  return html`<div class="scroll" tabindex="0" role="group" aria-label="${label}"><table>
<thead><tr>${head}</tr></thead>
<tbody>${body}</tbody>
${foot && html`<tfoot>${foot}</tfoot>`}
</table></div>`;
}
