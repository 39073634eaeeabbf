import type { Doubt, Question } from "../model/join-plan.ts";
import { quote } from "../suggest.ts";
import type { Repeats } from "./repeats.ts";

const ALL = new Intl.ListFormat("en", { type: "conjunction" });
const ANY = new Intl.ListFormat("en", { type: "disjunction" });
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** With enough digits that one repeat among a million rows does not read as a factor of 1. */
function factorOf({ rows, originals }: Repeats): string {
  const factor = rows / originals;
  const digits = Math.max(2, Math.ceil(-Math.log10(factor - 1)));
  return String(Number(factor.toFixed(Math.min(digits, 12))));
}

export function fanOutMessage({ measure, tables, joins }: Question, repeats: Repeats): string {
  const count = `${WHOLE.format(repeats.originals)} became ${WHOLE.format(repeats.rows)}`;
  return [
    `${quote(measure)} reads rows of ${ALL.format(tables)}, which the join with ${ANY.format(joins)} repeats:`,
    `${count}, a factor of ${factorOf(repeats)}.`,
    "Aggregate the other side to one row for each key before joining it, or filter with EXISTS,",
    "or read a column of the finer table.",
    'If the repeats are meant, as for a price that is looked up for each item, give the measure "allow: [fan_out]".',
  ].join(" ");
}

export function openMessage(doubts: Doubt[]): string {
  const measuresByReason = new Map<string, Set<string>>();
  for (const { measure, reason } of doubts) {
    const measures = measuresByReason.get(reason) ?? new Set();
    measuresByReason.set(reason, measures.add(measure ? quote(measure) : "the measures"));
  }
  const causes = Array.from(
    measuresByReason,
    ([reason, measures]) =>
      `Islet can't tell whether a join repeats the rows behind ${ALL.format(measures)}: ${reason}.`,
  );
  return [
    ...causes,
    "Check it yourself: take the same aggregate of the measure's own table, with the same conditions and no join,",
    "and compare it with the dashboard's unfiltered figure. If they differ, the join repeats or drops rows.",
    'Put that statement in "checks" as "equals_sql", and it runs at every refresh.',
  ].join(" ");
}

export function verifiedMessage(waived: string[]): string {
  if (waived.length === 0) return "No join repeats the rows that a measure reads. Each refresh tests this again.";
  const names = ALL.format(waived.map((key) => quote(key)));
  return `Repeats are allowed for ${names}. No join repeats the rows that another measure reads.`;
}
