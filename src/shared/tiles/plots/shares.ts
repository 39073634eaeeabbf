import type { Value } from "../../model/query.ts";
import { type Figure, NO_FIGURE } from "../format.ts";
import { formatNumber } from "../format-number.ts";

/** The colour and the name of what a whole holds beyond the parts on show. */
export const NOT_SHOWN = { label: "Not shown", color: "line" };

export function isNegative(value: Value | undefined): boolean {
  return Number(value) < 0;
}

export function negativeNote(label: string): string {
  return `Not drawn: ${label} has a negative value here, so these are not parts of a whole.`;
}

/** Null unless the part is known and the whole is above zero. */
export function shareOf(part: Value | undefined, whole: Value | undefined): number | null {
  return part === null || part === undefined || !(Number(whole) > 0) ? null : Number(part) / Number(whole);
}

export function shareFigure(share: number | null, locale: string): Figure {
  if (share === null) return { text: NO_FIGURE, exact: NO_FIGURE, value: null };
  const write = (decimals: number): string => formatNumber(share, { kind: "percent", decimals }, locale);
  return { text: write(1), exact: write(2), value: share };
}

/** The size of the blank that fills a whole. It is drawn, and never written as a figure. */
export function remainder(whole: Value | undefined, parts: (Value | undefined)[]): number {
  const rest = parts.reduce<number>((left, part) => left - Number(part ?? 0), Number(whole ?? 0));
  return Math.abs(rest) > 1e-9 * Math.abs(Number(whole ?? 0)) ? rest : 0;
}
