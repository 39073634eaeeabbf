import type { Value } from "../engine/query.ts";

export const CSV_TYPE = "text/csv; charset=utf-8";
/** Without it, Excel reads the file in the system's code page. */
export const BYTE_ORDER_MARK = "\uFEFF";

/** What a spreadsheet would take for the start of a formula, also after trimming. */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const NEEDS_QUOTES = /^$|[",;\t\r\n]|^\s|\s$/;

/** NULL is an empty field, and empty text is `""`. `isNumber` says that a string is a number's digits. */
export function csvField(value: Value, isNumber: boolean = false): string {
  if (value === null) return "";
  if (isNumber || typeof value !== "string") return String(value);
  const text = FORMULA.test(value) ? `'${value}` : value;
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvLine(fields: string[]): string {
  return `${fields.join(",")}\r\n`;
}
