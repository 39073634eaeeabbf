/** A sum of `shipping + price` is the sum of each, so a join may repeat the rows of neither. */

import type { TracedStatement } from "../lineage/facts.ts";
import { isAggregate, isSetReturning } from "../lineage/functions.ts";
import { isGrouped } from "../lineage/structure.ts";
import { childrenOf, type Expression, partsOf, type Query, type Select, textOf } from "../lineage/tree.ts";
import type { Dialect } from "../sources/dialect.ts";
import type { Inspector } from "./inspect.ts";
import { Unprobeable } from "./route.ts";
import { spliced } from "./splice.ts";

/** One part of a value: at each `+`, `-`, COALESCE or CASE on the way to it, the operand to follow. */
export type Term = ReadonlyMap<Expression, Choice>;

export interface Choice {
  operand: Expression;
  /** SQL that holds for the rows in which the operand adds something. */
  condition: string;
}

interface Step {
  value: Expression;
  select: Select;
  /** It is added up in the end, times some factor at most. */
  isSummed: boolean;
  term: Term;
}

const MAX_TERMS = 200;

/** The terms of a result column, if a measure adds it up, and those of the sums inside it. */
export function termsOf(
  statement: TracedStatement,
  inspector: Inspector,
  dialect: Dialect,
  column: number,
  isSummed: boolean,
): Term[] {
  const { scope, tree } = statement;
  const operandsOf = (value: Expression): Expression[] => variableOperands(value, inspector.lookups);
  const stepsInto = (query: Query, index: number, from: Pick<Step, "isSummed" | "term">): Step[] => {
    if (query.kind === "set") return query.branches.flatMap((branch) => stepsInto(branch, index, from));
    if (query.kind !== "select" || inspector.outerColumnsOf(query).length > 0) return [];
    const output = scope.outputsOf(query)[index];
    return output ? [{ ...from, value: output.value, select: query }] : [];
  };

  const terms: Term[] = [];
  const seen = { summed: new Set<Expression>(), other: new Set<Expression>() };
  const steps = stepsInto(tree, column, { isSummed, term: new Map() });
  for (const step of steps) {
    const { value } = step;
    const visited = step.isSummed ? seen.summed : seen.other;
    if (visited.has(value)) continue;
    visited.add(value);

    for (const { relation, index } of value.kind === "column" ? scope.sourcesOf(value) : []) {
      if (relation.query && !inspector.isRecursive(relation)) steps.push(...stepsInto(relation.query, index, step));
    }
    const splits = step.isSummed && operandsOf(value).length > 1;
    for (const operand of childrenOf(value)) {
      let { term } = step;
      const tested = value.kind === "operation" ? withoutExtreme(operand) : value;
      if (splits && operandsOf(value).includes(operand) && isOfRow(tested, step.select, statement)) {
        term = new Map(term).set(value, { operand, condition: conditionFor(value, operand, statement.sql, dialect) });
        if (terms.push(term) > MAX_TERMS) throw new Unprobeable("the value is made of too many terms");
      }
      const isSum = value.kind === "call" && value.name === "sum" && value.args[0] === operand;
      const isLinear = operandsOf(value).includes(operand) || isMultipleOf(value, operand);
      steps.push({ ...step, value: operand, term, isSummed: isSum || (step.isSummed && isLinear) });
    }
  }
  return terms;
}

/** Those that a value adds up or chooses between, short of constants. */
function variableOperands(value: Expression, lookups: ReadonlySet<Expression>): Expression[] {
  const adds = value.kind === "operation" && ["+", "-"].includes(value.operator);
  const fills = value.kind === "call" && value.name === "coalesce";
  const operands = value.kind === "case" ? value.results : adds || fills ? childrenOf(value) : [];
  const varies = (part: Expression): boolean => part.kind === "column" || part.kind === "call" || lookups.has(part);
  return operands.filter((operand) => partsOf(operand).some(varies));
}

function isMultipleOf(value: Expression, operand: Expression): boolean {
  if (value.kind === "cast") return true;
  const isFirst = childrenOf(value)[0] === operand;
  if (value.kind === "call") return isFirst && ["round", "nullif"].includes(value.name);
  return value.kind === "operation" && (value.operator === "*" || (value.operator === "/" && isFirst));
}

/** A condition is worked out for each row of FROM, where a group's aggregates and a function's rows are not to be had. */
function isOfRow(value: Expression, select: Select, statement: TracedStatement): boolean {
  return partsOf(value).every(
    (part) =>
      part.kind !== "call" ||
      !(isAggregate(part, statement.catalog) || isSetReturning(part) || (part.over && isGrouped(select, statement))),
  );
}

/** `max(shipping)` hands on the value of one row. */
function withoutExtreme(value: Expression): Expression {
  return value.kind === "call" && !value.over && ["min", "max"].includes(value.name) ? value.args[0] : value;
}

function conditionFor(value: Expression, operand: Expression, sql: string, dialect: Dialect): string {
  // An operand may be a date, and the days between two dates are one value.
  const adds = (text: string): string => dialect.isNonzero(`(${text})`);
  if (value.kind === "case") {
    const others = value.results.filter((result) => result !== operand).map(({ span }) => ({ span, text: " null " }));
    return adds(spliced(sql, value.span, others));
  }
  const earlier = value.kind === "call" ? value.args.slice(0, value.args.indexOf(operand)) : [];
  return [
    ...earlier.map(({ span }) => `(${textOf(sql, span)}) is null`),
    adds(textOf(sql, withoutExtreme(operand).span)),
  ].join(" and ");
}
