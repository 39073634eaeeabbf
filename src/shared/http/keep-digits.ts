import { numberText } from "../model/decimal.ts";

/** For `JSON.parse`. A number that a double can't hold stays text, which a filter reads to its last digit. */
export function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  if (typeof value !== "number" || context?.source === undefined) return value;
  const { source } = context;
  return source === String(value) || numberText(source) === numberText(String(value)) ? value : source;
}
