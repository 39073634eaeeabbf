import type { MeasureCheck, Verdict } from "../model/check.ts";
import { type Decimal, decimalText, subtract, toDouble } from "../model/decimal.ts";
import { isNear, type Total, toDecimal } from "./figures.ts";

/** What a measure is compared with: the number of `equals_sql`, or for `max_change` its last landed value. */
export type Reference = Pick<Total, "value" | "exact">;

const percent = new Intl.NumberFormat("en-US", { style: "percent", maximumSignificantDigits: 3 });

/** By the size of the base, so that -900 to -1000 is 11.1% lower. */
function distance(value: Decimal, base: Decimal): string {
  if (base.units === 0n) return "and no share of 0 covers that";
  const share = toDouble(subtract(value, base)) / Math.abs(toDouble(base));
  return `so it is ${percent.format(Math.abs(share))} ${share < 0 ? "lower" : "higher"}`;
}

export function judgeMeasure(check: MeasureCheck, total: Total, reference: Reference | undefined): Verdict {
  const name = `"${check.subject}"`;
  const value = toDecimal(total.value);
  if (!value) {
    const state = total.unavailable ? `is unavailable (${total.unavailable.replace(/\.$/, "")})` : "is NULL";
    const other = check.kind === "equals_sql" && reference ? `, which gives ${reference.value ?? "NULL"}` : "";
    return { failed: `With no filter ${name} ${state}, so it can't meet "${check.kind}"${other}.` };
  }
  const is = `${name} is ${decimalText(value)}`;

  if (check.kind === "min" || check.kind === "max") {
    const limit = toDecimal(check.limit) as Decimal;
    const { units } = subtract(value, limit);
    if ((check.kind === "min" ? units > 0n : units < 0n) || isNear(value, limit, 0, total.exact)) return "passed";
    return { failed: `${is}, ${check.kind === "min" ? "below" : "above"} its ${check.kind} of ${decimalText(limit)}.` };
  }

  if (!reference) return "untested";
  const base = toDecimal(reference.value);
  const exact = total.exact && reference.exact;
  if (check.kind === "equals_sql") {
    if (!base) return { failed: `${is}, but equals_sql gives ${reference.value ?? "NULL or no row"}.` };
    if (isNear(value, base, check.tolerance, exact)) return "passed";
    const found = `${is} where equals_sql gives ${decimalText(base)}, ${distance(value, base)}`;
    return { failed: `${found}. The tolerance is ${percent.format(check.tolerance)}.` };
  }
  if (!base) return "untested";
  if (isNear(value, base, check.limit, exact)) return "passed";
  const found = `${is} and was ${decimalText(base)} at the last landed refresh, ${distance(value, base)}`;
  return { failed: `${found}. max_change allows ${percent.format(check.limit)}.` };
}
