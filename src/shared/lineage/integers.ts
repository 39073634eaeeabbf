import { tableKey } from "./catalog.ts";
import type { TracedStatement } from "./facts.ts";
import { stepInto } from "./structure.ts";
import { type Expression, textOf } from "./tree.ts";

const KEEP_THE_TYPE = ["+", "-", "*", "/", "coalesce", "nullif", "sum"];
/** A sum of these is an integer still, while one of bigints is a decimal. */
const NARROW = ["int2", "int4"];

/** Whether a value is surely an integer, so that dividing it by another drops the remainder. */
export function isInteger(expression: Expression, statement: TracedStatement): boolean {
  const { sql, scope, catalog } = statement;
  const pending = [{ value: expression, isSummed: false }];
  const seen = new Set<Expression>();
  for (const { value, isSummed } of pending) {
    if (seen.has(value)) continue;
    seen.add(value);
    const fits = (type: string | undefined): boolean => NARROW.includes(type ?? "") || (type === "int8" && !isSummed);
    if (value.kind === "constant") {
      if (!/^-?\d{1,9}$/.test(textOf(sql, value.span))) return false;
    } else if (value.kind === "cast") {
      if (!fits(value.type)) return false;
    } else if (value.kind === "column") {
      const inner = stepInto(value, scope);
      const [{ relation, index } = {}, other] = scope.sourcesOf(value);
      const table = relation?.item.kind === "table" && !relation.query && !other ? tableKey(relation.item.name) : "";
      if (inner) pending.push({ value: inner.value, isSummed });
      else if (!fits(catalog.types.get(table)?.[index ?? -1])) return false;
    } else if (value.kind === "call" && value.name === "count") {
      if (!fits("int8")) return false;
    } else if (value.kind === "case") {
      pending.push(...value.results.map((result) => ({ value: result, isSummed })));
    } else {
      const name = value.kind === "call" ? value.name : value.kind === "operation" ? value.operator : "";
      if (!KEEP_THE_TYPE.includes(name) || (name === "sum" && isSummed)) return false;
      pending.push(...value.args.map((arg) => ({ value: arg, isSummed: isSummed || name === "sum" })));
    }
  }
  return true;
}
