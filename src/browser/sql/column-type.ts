import type { RecordColumn } from "../../shared/rows/records.ts";

const TYPES = { text: "VARCHAR", boolean: "BOOLEAN", date: "DATE" };
const BIGINT_DIGITS = 18;
const DECIMAL_DIGITS = 38;

/** The DuckDB type that holds every value exactly. A number too long for any stays text, and is never rounded. */
export function columnType({ kind, scale, values }: RecordColumn): string {
  if (kind !== "number") return TYPES[kind];
  if (scale === null) return "DOUBLE";
  let [whole, places] = [1, scale ?? 0];
  for (const value of values) {
    if (value === null) continue;
    const [, before = "", after = "", exponent = "0"] = /^-?0*(\d*)\.?(\d*)(?:e(.+))?$/i.exec(String(value)) ?? [];
    whole = Math.max(whole, before.length + Number(exponent));
    places = Math.max(places, after.length - Number(exponent));
  }
  if (whole + places > DECIMAL_DIGITS) return "VARCHAR";
  return places === 0 && whole <= BIGINT_DIGITS ? "BIGINT" : `DECIMAL(${DECIMAL_DIGITS},${places})`;
}
