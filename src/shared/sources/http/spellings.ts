import { numberText } from "../../model/decimal.ts";
import { MalformedAnswer, textOf } from "./json-bytes.ts";

/** Islet's spelling of a cell, in ASCII, or nothing if the cell has it already. */
export type Respell = (bytes: Uint8Array, start: number, end: number) => string | undefined;

export const LONGEST_SPELLING = 48;

const ISO_TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.(\d{1,12}))? ?(?:Z|([+-])(\d\d):?(\d\d)?:?(\d\d)?)?$/;
const NINE = "9".charCodeAt(0);
const NANOSECONDS = 1_000_000_000n;

/** ISO 8601 with no needless zeros. An instant is in UTC. */
function timestampText(seconds: number, fraction: string, isInstant: boolean): string {
  const date = new Date(seconds * 1000);
  if (!(date.getUTCFullYear() >= 0 && date.getUTCFullYear() <= 9999)) throw unreadable("timestamp");
  return date.toISOString().slice(0, 19) + `.${fraction}`.replace(/\.?0*$/, "") + (isInstant ? "+00:00" : "");
}

export function fromEpochNanoseconds(count: bigint, isInstant: boolean): string {
  const rest = ((count % NANOSECONDS) + NANOSECONDS) % NANOSECONDS;
  return timestampText(Number((count - rest) / NANOSECONDS), String(rest).padStart(9, "0"), isInstant);
}

export function fromIsoTimestamp(text: string, isInstant: boolean): string {
  const match = ISO_TIMESTAMP.exec(text);
  if (!match) throw unreadable("timestamp");
  const [, day, time, fraction = "", sign, hours = 0, minutes = 0, seconds = 0] = match;
  const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
  return timestampText(Date.parse(`${day}T${time}Z`) / 1000 - offset, fraction, isInstant);
}

/** It makes a string for each cell. That suits timestamps, which a snapshot's statement turns into text itself. */
export function byText(respell: (text: string) => string): Respell {
  return (bytes, start, end) => respell(textOf(bytes, start, end));
}

/** Java prints a zero of seven places or more as `0E-7`, and a DECFLOAT may have any exponent. */
export function withoutExponent(bytes: Uint8Array, start: number, end: number): string | undefined {
  let at = end - 1;
  while (at > start && bytes[at] <= NINE) at--;
  if (at <= start) return undefined;
  const digits = numberText(textOf(bytes, start, end));
  if (digits && digits.length <= LONGEST_SPELLING) return digits;
  throw new MalformedAnswer("a decimal has an unknown form, or too many digits. Cast it to a double");
}

/** For a vendor whose timestamps are ISO text. */
export function isoSpelling({ type }: { type: string | null }): Respell | undefined {
  if (type === "decimal") return withoutExponent;
  if (type !== "timestamp" && type !== "timestamptz") return undefined;
  return byText((text) => fromIsoTimestamp(text, type === "timestamptz"));
}

export function unreadable(type: string): MalformedAnswer {
  return new MalformedAnswer(`a ${type} has an unknown form, or is outside the years 0 to 9999`);
}
