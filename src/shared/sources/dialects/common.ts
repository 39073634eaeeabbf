import type { ColumnType } from "../../model/column-type.ts";
import type { Aggregate } from "../../model/view.ts";
import type { Dialect } from "../dialect.ts";

/** In the regular expressions that every warehouse reads alike, and with no backslash to escape. */
const DAY = "^[0-9]{4}-[0-9]{2}-[0-9]{2}";
const TIME = "[T ][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?";
const LOCAL_TIME = `${DAY}(${TIME})?$`;
const ZONED_TIME = `${DAY}${TIME} ?(Z|[+-][0-9]{2}(:?[0-9]{2})?)$`;
export const NONZERO_NUMBER = "^-?[0.]*[1-9][0-9.]*([eE][-+]?[0-9]+)?$";

/** What most dialects write alike. */
export const STANDARD = {
  quote: (name: string): string => `"${name.replaceAll('"', '""')}"`,
  finish: (sql: string): string => sql,
  limit: (select: string, rows: number): string => `${select} limit ${rows}`,
  renamed: (query: string, alias: string, names: string[]): string => `(${query}) as ${alias} (${names.join(", ")})`,
  toKey: (carried: string): string => carried,
  fromKey: (key: string): string => key,
  sent: (carried: string): string => carried,
  nullsLast: (value: string): string => `${value} nulls last`,
  concat: (texts: string[]): string => texts.join(" || "),
  sortable: (column: string): string => column,
  holistic: "windows",
  cubeColumns: 12,
  sortsUpTo: Number.POSITIVE_INFINITY,
  transactional: false,
  printsAll: false,
} satisfies Partial<Dialect>;

export function splitPart(text: string, index: number): string {
  return `split_part(${text}, '|', ${index + 1})`;
}

export function backslashed(text: string, quote: string): string {
  const escaped = text.replaceAll("\\", "\\\\").replaceAll(quote, `\\${quote}`);
  return quote + escaped.replaceAll("\n", "\\n").replaceAll("\r", "\\r") + quote;
}

export function isCarriedAsText(type: ColumnType): boolean {
  return type !== "decimal" && type !== "double" && type !== "date";
}

/** Of a time whose seconds have a fraction. */
export function withoutZeros(time: string): string {
  return `rtrim(rtrim(${time}, '0'), '.')`;
}

/** A dialect's words for text and time, from which `carry` and `day` follow. */
export interface Spelling {
  /** Any value, as text with no collation but that of its code points. */
  text(value: string): string;
  boolean?(value: string): string;
  concat?(texts: string[]): string;
  /** An instant, as the time on a zone's clocks. */
  wallClock(instant: string, timezone: string): string;
  /** A time with no zone in ISO 8601, with no zeros at the end of a fraction. At one offset, that sorts by time. */
  iso(time: string): string;
  matches(text: string, pattern: string): string;
  instantType: string;
}

export function carrying(
  spelling: Pick<Spelling, "text" | "boolean" | "concat" | "wallClock" | "iso">,
): Dialect["carry"] {
  const { text, wallClock, iso, concat = STANDARD.concat } = spelling;
  return (value, type) => {
    if (!isCarriedAsText(type)) return value;
    if (type === "timestamptz") return text(concat([iso(wallClock(value, "UTC")), "'+00:00'"]));
    if (type === "timestamp") return text(iso(value));
    return text(type === "boolean" && spelling.boolean ? spelling.boolean(value) : value);
  };
}

export function dayReading({ text, wallClock, matches, instantType }: Spelling): Dialect["day"] {
  const day: Dialect["day"] = (value, type, timezone) => {
    if (type === "date" || type === "timestamp") return `cast(${value} as date)`;
    if (type === "timestamptz") return `cast(${wallClock(value, timezone)} as date)`;
    // Text that isn't ISO passes unchanged and is refused later: a cast would guess at 01/02/2026.
    const written = text(value);
    return text(`case
      when ${matches(written, LOCAL_TIME)} then left(${written}, 10)
      when ${matches(written, ZONED_TIME)} then ${text(day(`cast(${written} as ${instantType})`, "timestamptz", timezone))}
      else ${written} end`);
  };
  return day;
}

/** The aggregates that need no order. `names` are those that the dialect calls otherwise. */
export function aggregating(
  { asDouble, widened }: Pick<Dialect, "asDouble" | "widened">,
  names: Partial<Record<Aggregate, string>> = {},
  double: (value: string) => string = asDouble,
): Dialect["aggregate"] {
  const { count = "count", stddev = "stddev_samp", variance = "var_samp" } = names;
  return (agg, key, type) => {
    const number = type === "double" ? double(key) : widened(key);
    switch (agg) {
      case "count":
        return `${count}(${key})`;
      case "count_distinct":
        return `${count}(distinct ${key})`;
      case "min":
      case "max":
        return `${agg}(${key})`;
      case "sum":
        return `sum(${number})`;
      // Their own averages of integers and decimals are cut to a few digits, or none.
      case "avg":
        return `${asDouble(`sum(${number})`)} / nullif(${count}(${key}), 0)`;
      case "stddev":
      case "variance":
        return `${agg === "stddev" ? stddev : variance}(${number})`;
      default:
        throw new Error(`This dialect has no aggregate for ${agg}`);
    }
  };
}

/** Numbers rows within those of one hash, which spares a warehouse the sort of a whole table on one machine. */
export function hashedRowName(hash: string): string {
  return `cast(${hash} as string) || '-' || cast(row_number() over (partition by ${hash} order by ${hash}) as string)`;
}
