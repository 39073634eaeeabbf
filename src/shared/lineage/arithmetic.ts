import {
  addsUp,
  constant,
  extentOfAll,
  firstFault,
  flawed,
  isGroupPart,
  type PartialTrace,
  RECORD,
  type Trace,
} from "./trace.ts";
import type { Call, Cast, Expression, Operation, Span } from "./tree.ts";

const DIVISIONS = new Set(["/", "div", "safe_divide", "div0"]);
const TESTS = /^([<>=]|[<>]=|<>|and|or|not|is .*|BooleanTest.*|(in|between|not_between|i?like|op_any|op_all) .*)$/;
/** They keep their first argument's order, and so its extremes. */
const MONOTONIC = new Set(["round", "floor", "ceil", "ceiling", "trunc", "date"]);
/** Rounding each part to this many decimals is taken for formatting. */
export const HARMLESS_DECIMALS = 2;

/** What an operator, a cast or a plain function makes of its arguments. */
export function apply(expression: Operation | Cast | Call, args: Trace[]): Trace {
  const name =
    expression.kind === "operation" ? expression.operator : expression.kind === "call" ? expression.name : "cast";
  const { span } = expression;
  if (args.every(({ kind }) => kind === "constant")) return constant(fold(name, args));
  if (expression.kind === "operation" && TESTS.test(name)) return decide(span, args, []);

  const fault = firstFault(args);
  if (fault?.kind === "approximate") return fault;
  if (DIVISIONS.has(name) && args.every(({ extent }) => extent !== "record") && !fault) {
    return flawed("ratio", span, extentOfAll(args));
  }
  if (fault) return (keepsMeaning(name, args) && args.find(({ kind }) => kind === "flawed")) || fault;

  const operands = withSettings(args);
  const kept = keep(expression, name, operands);
  if (kept) return kept;
  const extent = extentOfAll(operands);
  if (operands.some(isGroupPart)) return flawed("wrapped", span, extent);
  return extent === "entity" ? { kind: "plain", extent } : RECORD;
}

/** A value that is one of `results`, as `conditions` decide. */
export function decide(span: Span, conditions: Trace[], results: Trace[]): Trace {
  const fault = firstFault(conditions);
  if (fault?.kind === "approximate") return fault;
  const chosen = results.length > 0 ? either(span, results) : RECORD;
  // A record or an entity may be classed by any figure, but a class of a group says nothing of a larger group.
  if (chosen.kind === "flawed" || chosen.kind === "approximate") return chosen;
  if (conditions.some(({ extent }) => extent === "dimensions")) return fault ?? flawed("wrapped", span, "dimensions");
  return chosen.kind === "constant" ? RECORD : chosen;
}

/** A column that has one of these in each row, as a union's has. */
export function either(span: Span, choices: Trace[]): Trace {
  const fault = firstFault(choices);
  if (fault) return fault;
  const figures = choices.filter((choice) => !isZeroOrNull(choice));
  const parts = figures.some(isGroupPart)
    ? figures.filter(isGroupPart)
    : figures.filter((each) => each.kind === "partial");
  if (parts.length === 0) {
    if (figures.length === 0)
      return choices.find((choice) => choice.kind === "constant" && choice.value === 0) ?? choices[0];
    return extentOfAll(figures) === "entity" ? { kind: "plain", extent: "entity" } : RECORD;
  }
  const extent = extentOfAll(parts);
  const division = parts.find((part) => part.division)?.division;
  const merged: PartialTrace = { ...parts[0], extent, division, covers: undefined };
  if (parts.every(addsUp)) return figures.every(isCount) ? merged : { ...merged, agg: "sum" };
  if (parts.every(({ agg }) => agg === merged.agg)) return merged;
  return extent === "entity" ? { kind: "plain", extent } : flawed("mixed", span, extent);
}

function isCount(trace: Trace): boolean {
  return trace.kind === "partial" && trace.agg === "count";
}

function numberOf(trace: Trace | undefined): number | null | undefined {
  return trace?.kind === "constant" ? trace.value : undefined;
}

function isZeroOrNull(trace: Trace): boolean {
  return numberOf(trace) === 0 || numberOf(trace) === null;
}

function fold(name: string, args: Trace[]): number | null | undefined {
  const [a, b] = args.map(numberOf);
  if (name === "cast") return a;
  if (typeof a !== "number") return undefined;
  if (args.length === 1) return name === "-" ? -a : undefined;
  if (typeof b !== "number") return undefined;
  return name === "*" ? a * b : name === "/" ? a / b : undefined;
}

/** A rounded or scaled average is still an average. */
function keepsMeaning(name: string, [first, ...rest]: Trace[]): boolean {
  const constants = [first, ...rest].filter(({ kind }) => kind === "constant").length;
  if (constants !== rest.length) return false;
  return name === "*" || (first.kind === "flawed" && ["cast", "round", "coalesce", "/"].includes(name));
}

/** Beside values that vary, an extreme of a whole table, such as its latest day, is a constant. */
function withSettings(args: Trace[]): Trace[] {
  if (args.every(({ kind, extent }) => kind === "constant" || extent === "whole")) return args;
  return args.map((arg) => (arg.kind === "partial" && arg.extent === "whole" && !addsUp(arg) ? constant() : arg));
}

/** The result, if it is still a part of a sum, count, minimum or maximum. */
function keep(expression: Expression, name: string, args: Trace[]): Trace | undefined {
  const parts = args.some(isGroupPart) ? args.filter(isGroupPart) : args.filter((arg) => arg.kind === "partial");
  if (parts.length === 0) return undefined;
  const [part] = parts;
  const others = args.filter((arg) => !parts.includes(arg as PartialTrace));
  const alone = parts.length === 1 && others.every(({ kind }) => kind === "constant");

  if (expression.kind === "cast") return expression.type === "bool" ? undefined : part;
  if (name === "nullif") return alone && args[0] === part && isZeroOrNull(args[1]) ? part : undefined;
  if (name === "coalesce") {
    // A 0 that stands for no rows would become the least value.
    const fills = others.every(
      (other) => other.kind !== "constant" || numberOf(other) === null || (numberOf(other) === 0 && part.agg !== "min"),
    );
    return !fills ? undefined : alone ? part : either(expression.span, args);
  }
  if (parts.every(addsUp)) return keepSum(expression, name, args, parts);
  if (parts.some(({ agg }) => agg !== part.agg)) return undefined;
  if (name === (part.agg === "max" ? "greatest" : "least")) return part;
  return alone ? keepExtreme(name, args, part) : undefined;
}

function keepSum({ span }: Expression, name: string, args: Trace[], parts: PartialTrace[]): Trace | undefined {
  const [part] = parts;
  const [first, second] = args;
  const division = parts.find((each) => each.division)?.division;
  const sum: PartialTrace = { ...part, agg: "sum", division };
  if (name === "+" || name === "-") {
    // A constant would be added once for each row.
    if (args.some((arg) => arg.kind === "constant" && arg.value !== 0)) return undefined;
    const counts = name === "+" && args.every((arg) => isCount(arg) || isZeroOrNull(arg));
    return { ...sum, agg: counts ? "count" : "sum", extent: extentOfAll(parts), covers: undefined };
  }
  if (parts.length > 1) return undefined;
  if (name === "*") return args.some((arg) => numberOf(arg) === 1) ? part : sum;
  if (first !== part) return undefined;
  if (name === "/") return second.kind === "constant" ? { ...sum, division: span } : undefined;
  const isFormatting = name === "round" && (isCount(part) || (numberOf(second) ?? 0) >= HARMLESS_DECIMALS);
  return isFormatting ? part : undefined;
}

function keepExtreme(name: string, args: Trace[], part: PartialTrace): Trace | undefined {
  const flipped: PartialTrace = { ...part, agg: part.agg === "min" ? "max" : "min" };
  const isFirst = args[0] === part;
  if (name === "+" || name === "date_trunc" || name === "timezone" || (MONOTONIC.has(name) && isFirst)) return part;
  if (name === "-") return isFirst && args.length === 2 ? part : flipped;
  const factor = numberOf(args[isFirst ? 1 : 0]);
  if (!factor || !(name === "*" || (name === "/" && isFirst))) return undefined;
  return factor > 0 ? part : flipped;
}
