import { add, multiply, parseDecimal, subtract } from "../../model/decimal.ts";
import type { AggregateTerm, Formula } from "../../model/view.ts";
import { doubleOf, type Figures, numberFigures, type Quantity } from "./figures.ts";

type Operator = "+" | "-" | "*" | "/";

const EXACTLY = { "+": add, "-": subtract, "*": multiply };

/** Exact where both sides are, so that a divisor such as 0.3 - 0.1 - 0.2 is zero and not nearly zero. */
function combine(operator: Operator, left: Quantity, right: Quantity): Quantity {
  if (left === null || right === null) return null;
  if (operator !== "/" && typeof left !== "number" && typeof right !== "number") return EXACTLY[operator](left, right);
  const a = doubleOf(left) as number;
  const b = doubleOf(right) as number;
  // Dividing by an overflow would give a zero that looks right.
  if (!Number.isFinite(b)) return b;
  if (operator === "/") return b === 0 ? null : a / b;
  return operator === "+" ? a + b : operator === "-" ? a - b : a * b;
}

export function formulaFigures(formula: Formula, figuresOf: (term: AggregateTerm) => Figures): Figures {
  if (formula.op === "aggregate") return figuresOf(formula);
  if (formula.op === "number") {
    const constant = parseDecimal(String(formula.value)) ?? formula.value;
    return numberFigures(() => constant);
  }
  const left = formulaFigures(formula.left, figuresOf);
  const right = formulaFigures(formula.right, figuresOf);
  return {
    ...numberFigures((slot) => combine(formula.op, left.quantity(slot), right.quantity(slot))),
    reason: (slot) => left.reason?.(slot) ?? right.reason?.(slot),
  };
}
