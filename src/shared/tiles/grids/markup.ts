import { html } from "hono/html";
import type { Value } from "../../model/query.ts";
import type { Field } from "../fields.ts";
import { memberFormatter } from "../format.ts";
import { focusButton } from "../markup.ts";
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
    focusButton(
      field.name,
      member,
      format(member),
      chosen.some((each) => sameMember(each, member)),
    );
}

/** A button that sets the tile's state. Null clears it. */
export function stateButton(state: unknown, label: string): Html {
  return html`<button type="button" data-action="tile-state" data-state="${JSON.stringify(state)}">${label}</button>`;
}
