import type { AggregateTerm, Formula } from "../compile/view.ts";

export function termsOf(formula: Formula): AggregateTerm[] {
  if (formula.op === "number") return [];
  return formula.op === "aggregate" ? [formula] : [...termsOf(formula.left), ...termsOf(formula.right)];
}
