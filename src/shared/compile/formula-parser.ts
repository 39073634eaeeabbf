import { quote } from "../suggest.ts";

const MAX_FORMULA_DEPTH = 32;

type Operator = "+" | "-" | "*" | "/";

/** A formula as written: its measures are still names. */
export type Expression =
  | { op: "measure"; key: string }
  | { op: "number"; value: number }
  | { op: Operator; left: Expression; right: Expression };

class Malformed extends Error {}

const TOKEN = /[A-Za-z_]\w*|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|\S/gu;
const PRECEDENCE: Operator[][] = [
  ["+", "-"],
  ["*", "/"],
];

/** Measures, numbers, `+ - * /`, signs and parentheses. The schema bounds the length of `text`. */
export function parseFormula(text: string): Expression | { error: string } {
  const tokens = [...text.matchAll(TOKEN)];
  let next = 0;

  function expected(what: string): Malformed {
    const token = tokens.at(next);
    const found = token ? `found ${quote(token[0])} at character ${token.index + 1}` : "it ends";
    return new Malformed(`The formula needs ${what}, but ${found}.`);
  }

  function take<Token extends string>(choices: Token[]): Token | undefined {
    const taken = choices.find((choice) => choice === tokens.at(next)?.[0]);
    if (taken) next++;
    return taken;
  }

  function operand(depth: number): Expression {
    if (depth > MAX_FORMULA_DEPTH) throw new Malformed(`The formula nests more than ${MAX_FORMULA_DEPTH} deep.`);
    if (take(["+"])) return operand(depth + 1);
    if (take(["-"])) return { op: "-", left: { op: "number", value: 0 }, right: operand(depth + 1) };
    if (take(["("])) {
      const inner = chain(0, depth + 1);
      if (!take([")"])) throw expected('an operator or ")"');
      return inner;
    }
    const token = tokens.at(next)?.[0] ?? "";
    const isName = /^[A-Za-z_]/.test(token);
    if (!isName && !Number.isFinite(Number.parseFloat(token))) throw expected('a measure, a finite number or "("');
    next++;
    return isName ? { op: "measure", key: token } : { op: "number", value: Number(token) };
  }

  function chain(level: number, depth: number): Expression {
    if (level === PRECEDENCE.length) return operand(depth);
    let left = chain(level + 1, depth);
    for (let op = take(PRECEDENCE[level]); op; op = take(PRECEDENCE[level])) {
      left = { op, left, right: chain(level + 1, depth) };
    }
    return left;
  }

  try {
    const expression = chain(0, 0);
    if (next < tokens.length) throw expected("one of + - * / (it has no functions)");
    return expression;
  } catch (error) {
    if (error instanceof Malformed) return { error: error.message };
    throw error;
  }
}
