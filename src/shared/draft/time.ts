import type { Grain } from "../model/query.ts";
import type { Dialect } from "../sources/dialect.ts";
import { type Field, isWithin } from "./fields.ts";
import { anyWord } from "./names.ts";
import type { Cell, TableProfile } from "./profile.ts";

/** What a page goes by in time. */
export interface Time {
  field: Field;
  /** A column of months that is folded into the field's years. */
  month?: Field;
  /** Absent for years that are too far apart for a calendar, which stay numbers. */
  grain?: Grain;
  /** Makes ISO dates of years or months. */
  toDate?(dialect: Dialect, nameOf: (field: Field) => string): string;
  /** Of each row of the sample. */
  periods: Cell[];
  spanDays: number;
  /** It says when a thing began, and not when a reading was taken. */
  isEvent: boolean;
}

const DAY_MS = 86_400_000;
/** Each grain's least length in days, and the longest span that it suits. */
const GRAINS: [Grain, number, number][] = [
  ["day", 1, 92],
  ["week", 7, 270],
  ["month", 28, 11 * 366],
  ["quarter", 89, 15 * 366],
  ["year", 365, Number.POSITIVE_INFINITY],
];
const MAIN = anyWord("date day month week period time timestamp order ordered created snapshot as_of");
const ASIDE = anyWord(
  "updated modified deleted loaded synced inserted etl due expire expiry end ended closed churned last",
);
const EVENT = anyWord(
  "created signup signed opened joined hire hired start started founded registered since close due",
);

export function mainTime(fields: Field[], profile: TableProfile): Time | undefined {
  const merit = ({ words, filled }: Field): number =>
    (4 * filled) / profile.sampleRows + (MAIN.test(words) ? 1 : 0) - (ASIDE.test(words) ? 2 : 0);
  const best = (role: string): Field | undefined =>
    fields.filter((field) => field.role === role).sort((a, b) => merit(b) - merit(a))[0];
  const [date, year] = [best("date"), best("year")];
  if (date && (!year || !ASIDE.test(date.words))) return fromDates(date, profile);
  return year && fromYears(year, fields, profile);
}

function fromDates(field: Field, profile: TableProfile): Time {
  const isMonth = field.values[0].length === 7;
  const toDay = (value: string): string => (isMonth ? `${value}-01` : value.slice(0, 10));
  return {
    field,
    ...calendar(field.values.map(toDay), profile),
    toDate: isMonth ? ({ concat }, nameOf) => concat([nameOf(field), "'-01'"]) : undefined,
    periods: field.cells.map((cell) => cell && toDay(cell)),
    isEvent: EVENT.test(field.words),
  };
}

function fromYears(field: Field, fields: Field[], profile: TableProfile): Time {
  const isEvent = EVENT.test(field.words);
  const month = fields.find((each) => each.words === "month" && each.role === "part" && isWithin(each, 1, 12));
  const years = field.values.map(Number);
  const spanDays = (Math.max(...years) - Math.min(...years)) * 365;
  if (field.type !== "decimal") return { field, periods: field.cells, spanDays, isEvent };
  if (month?.type === "decimal" && month.filled === field.filled) {
    const periods = field.cells.map((year, at) => year && `${year}-${(month.cells[at] ?? "1").padStart(2, "0")}-01`);
    const days = [...periods.filter((day) => day !== null), ...field.ends.map((year) => `${year}-01-01`)];
    const toDate: Time["toDate"] = ({ concat, asText }, nameOf) =>
      concat([asText(nameOf(field)), "'-'", `right(${concat(["'0'", asText(nameOf(month))])}, 2)`, "'-01'"]);
    return { field, month, ...calendar(days, profile), toDate, periods, isEvent };
  }
  if (field.distinct * 365 < 0.8 * spanDays) return { field, periods: field.cells, spanDays, isEvent };
  const toDate: Time["toDate"] = ({ concat, asText }, nameOf) => concat([asText(nameOf(field)), "'-01-01'"]);
  return { field, grain: "year", toDate, periods: field.cells, spanDays, isEvent };
}

/** The finest grain that suits the span, is no finer than the dates' own step, and leaves few buckets empty. */
function calendar(dates: string[], { isWhole, rows }: TableProfile): { grain: Grain; spanDays: number } {
  const days = [...new Set(dates)].map((day) => Date.parse(day) / DAY_MS).sort((a, b) => a - b);
  const spanDays = days[days.length - 1] - days[0];
  const step =
    days.length < 2 ? 1 : days.slice(1).reduce((least, day, at) => Math.min(least, day - days[at]), spanDays);
  const suits = ([, length, longest]: (typeof GRAINS)[number], at: number): boolean => {
    if (spanDays > longest || step >= (GRAINS[at + 1]?.[1] ?? Number.POSITIVE_INFINITY)) return false;
    const filled = new Set(days.map((day) => Math.floor((day - days[0]) / length))).size;
    // With a row or so in each bucket, a comparison of two would show only chance.
    const isSparse = filled < (0.6 * spanDays) / length || (step < length && rows < 2 * filled);
    return !isWhole || !isSparse || spanDays < 3 * (GRAINS[at + 1]?.[1] ?? 0);
  };
  return { grain: GRAINS.find(suits)?.[0] ?? "year", spanDays };
}
