import { type Row, textOf } from "../grid.ts";
import { kindOf, type Profile } from "../profile.ts";
import { labelOf } from "../totals.ts";

/** In a ledger these come to the sum of their neighbours by design. */
const SETTLES = /\b(?:debit|credit|payment|payout|deposit|transfer|refund|receipt|settlement|withdrawal)\b/i;
const SIDE = /^(?:[dc]r?|s(?:oll)?|h(?:aben)?)$/i;

/**
 * What a dated row that adds up others says of itself, beside one of them. A subtotal repeats its members' names or
 * leaves them out. A `named` row has another name in their place, and a `transaction` has a ledger's word there.
 */
export function standingOf(head: Row, member: Row, profiles: Profile[]): "transaction" | "named" | undefined {
  const isDated = profiles.some(({ holdsOnlyDates }, at) => holdsOnlyDates && textOf(head.cells[at]));
  if (!isDated || labelOf(head.cells)) return undefined;
  const names = profiles
    .map((_, at) => [textOf(head.cells[at]), textOf(member.cells[at])])
    .filter(([own, other]) => own && other && own !== other && kindOf(own) === "text");
  if (names.some(([own, other]) => SETTLES.test(own) || (SIDE.test(own) && SIDE.test(other)))) return "transaction";
  return names.length > 0 ? "named" : undefined;
}
