import { type Formula, isCountTerm, type MeasureView } from "../model/view.ts";
import type { Findings } from "./findings.ts";

/** Refuses a ratio or formula over cents that would be shown as whole units, and so a hundred times too large. */
export function checkCents(measures: MeasureView[], atMeasures: Findings): void {
  const columns = new Set(
    measures.flatMap(
      ({ formula, unit }) => (formula.op === "aggregate" && unit?.scale === "cents" && formula.column) || [],
    ),
  );
  /** How many times cents are a factor. NaN once the author has converted them. */
  function powerOf(formula: Formula): number {
    if (formula.op === "number") return [100, 0.01].includes(formula.value) ? Number.NaN : 0;
    if (formula.op === "aggregate") return columns.has(formula.column ?? "") && !isCountTerm(formula) ? 1 : 0;
    const [left, right] = [powerOf(formula.left), powerOf(formula.right)];
    return formula.op === "*" ? left + right : formula.op === "/" ? left - right : Math.max(left, right);
  }
  for (const { key, unit, formula } of measures) {
    if (unit?.kind !== "currency" || unit.scale || powerOf(formula) !== 1) continue;
    const cause = "This is worked out from cents, and would be shown 100 times too large.";
    atMeasures.at(key, "unit").refuse("schema", `${cause} Add "scale: cents", or "scale: units" if it is right.`);
  }
}
