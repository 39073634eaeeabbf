import { POWERS_OF_TEN } from "../../model/decimal.ts";
import { DOT, MINUS, ZERO } from "./number-text.ts";

/** A number below this can take another digit and stay exact. */
const HEAD_LIMIT = 1e14;
const MAX_TAIL_DIGITS = 4;
const MAX_EXACT_POWER = 22;
/** Relative to the quotient: far more than its correction can be off by, and far less than its last place. */
const DOUBT = 2 ** -80;

/**
 * The double that `Number` makes of the text, or NaN. Making a string and parsing it costs more than the rest of a
 * row, so plain digits are divided here at twice a double's precision, and only what that can't settle is parsed.
 */
export function readDouble(bytes: Uint8Array, start: number, end: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let head = 0;
  let tail = 0;
  let tailDigits = 0;
  let point = end;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit < 0 || digit > 9) {
      if (bytes[at] !== DOT || point < end || end - first === 1) return parse(bytes, start, end);
      point = at;
    } else if (head < HEAD_LIMIT) head = head * 10 + digit;
    else if (tailDigits++ < MAX_TAIL_DIGITS) tail = tail * 10 + digit;
    else return parse(bytes, start, end);
  }
  const scale = Math.max(0, end - point - 1);
  if (first === end || scale > MAX_EXACT_POWER) return parse(bytes, start, end);

  const divisor = POWERS_OF_TEN[scale];
  const shifted = head * POWERS_OF_TEN[tailDigits];
  let value = shifted / divisor;
  // With no tail both sides were exact, so the division has rounded as parsing would.
  if (tailDigits > 0) {
    const dropped = productError(head, POWERS_OF_TEN[tailDigits]) + tail;
    const correction = (shifted - value * divisor + dropped - productError(value, divisor)) / divisor;
    const least = value + (correction - value * DOUBT);
    if (least !== value + (correction + value * DOUBT)) return parse(bytes, start, end);
    value = least;
  }
  return first > start ? 0 - value : value;
}

function parse(bytes: Uint8Array, start: number, end: number): number {
  return Number(String.fromCharCode.apply(null, bytes.subarray(start, end) as unknown as number[]));
}

/** What rounding takes from `left * right`, exactly, by Dekker's method: products of half doubles are exact. */
function productError(left: number, right: number): number {
  const leftHigh = highHalf(left);
  const rightHigh = highHalf(right);
  const leftLow = left - leftHigh;
  const rightLow = right - rightHigh;
  return leftHigh * rightHigh - left * right + leftHigh * rightLow + leftLow * rightHigh + leftLow * rightLow;
}

function highHalf(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}
