/** An exact number: `units / 10 ** scale`. */
export interface Decimal {
  units: bigint;
  scale: number;
}

/** The exponent is short enough that writing a number out stays cheap. */
const NUMBER_TEXT = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i;

/** Exact up to 1e22. Parsed, since `**` may be off in the last place. */
export const POWERS_OF_TEN: Float64Array = Float64Array.from({ length: 309 }, (_, power) => Number(`1e${power}`));

export function parseDecimal(text: string): Decimal | undefined {
  const match = NUMBER_TEXT.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction = "", exponent = "0"] = match;
  const scale = fraction.length - Number(exponent);
  return { units: BigInt(sign + whole + fraction + "0".repeat(Math.max(0, -scale))), scale: Math.max(0, scale) };
}

/** The one spelling of a number: no exponent, and no zero that isn't needed. */
export function decimalText({ units, scale }: Decimal): string {
  const digits = (units < 0n ? -units : units).toString().padStart(scale + 1, "0");
  const point = digits.length - scale;
  let end = digits.length;
  while (end > point && digits[end - 1] === "0") end--;
  return (units < 0n ? "-" : "") + digits.slice(0, point) + (end > point ? `.${digits.slice(point, end)}` : "");
}

export function numberText(text: string): string | undefined {
  const decimal = parseDecimal(text);
  return decimal && decimalText(decimal);
}

/** Takes the one spelling, and keeps it as text where a double would lose digits. */
export function numberOrText(text: string): number | string {
  const number = Number(text);
  return text.length <= 15 || numberText(String(number)) === text ? number : text;
}

export function toDouble(decimal: Decimal): number {
  const units = Number(decimal.units);
  const dividesExactly = Number.isSafeInteger(units) && decimal.scale <= 22;
  return dividesExactly ? units / POWERS_OF_TEN[decimal.scale] : Number(decimalText(decimal));
}

export function subtract(left: Decimal, right: Decimal): Decimal {
  return add(left, { units: -right.units, scale: right.scale });
}

export function add(left: Decimal, right: Decimal): Decimal {
  if (left.scale < right.scale) return add(right, left);
  return { units: left.units + right.units * 10n ** BigInt(left.scale - right.scale), scale: left.scale };
}

export function multiply(left: Decimal, right: Decimal): Decimal {
  return { units: left.units * right.units, scale: left.scale + right.scale };
}
