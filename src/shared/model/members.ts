import { isDay } from "./calendar.ts";
import { type Decimal, numberOrText, numberText, parseDecimal, subtract } from "./decimal.ts";
import type { Value } from "./query.ts";
import type { ValueKind } from "./view.ts";

/** A value as a dictionary of that kind spells it, or undefined if it is null or of another kind. */
export function memberText(value: Value, kind: ValueKind): string | undefined {
  if (value === null) return undefined;
  const text = String(value);
  switch (kind) {
    case "text":
      return text;
    case "number":
      return /^[1-9]\d*$/.test(text) ? text : numberText(text);
    case "date":
      return isDay(text) ? text : undefined;
    case "boolean":
      return text === "true" || text === "false" ? text : undefined;
  }
}

export function memberValue(text: string, kind: ValueKind): Value {
  if (kind === "number") return numberOrText(text);
  return kind === "boolean" ? text === "true" : text;
}

/** Member order, for texts that `memberText` gave. */
export function compareMembers(left: string, right: string, kind: ValueKind): number {
  if (left === right) return 0;
  if (kind !== "number") return compareCodePoints(left, right);
  return (
    Number(left) - Number(right) ||
    Number(subtract(parseDecimal(left) as Decimal, parseDecimal(right) as Decimal).units)
  );
}

/** `<` compares UTF-16 units, which puts emoji before U+E000 to U+FFFF. */
function compareCodePoints(left: string, right: string): number {
  let at = 0;
  while (at < left.length && left.charCodeAt(at) === right.charCodeAt(at)) at++;
  return (left.codePointAt(at) ?? -1) - (right.codePointAt(at) ?? -1);
}
