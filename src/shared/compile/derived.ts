import type { AggregateTerm, Formula } from "../model/view.ts";
import { mapTerms } from "../model/view.ts";
import type { MeasureSpec } from "../spec/dataset-schema.ts";
import type { Findings } from "./findings.ts";
import { type Expression, parseFormula } from "./formula-parser.ts";
import { findNumber, type Scope } from "./scope.ts";

/** Of a ratio or formula with the measures that it names written out. Each naming can double the tree. */
const MAX_FORMULA_PARTS = 200;

/** A `where` is copied with its aggregate, so it weighs a part for every so many characters. */
const WHERE_CHARACTERS_PER_PART = 100;

interface Tree {
  formula: Formula;
  parts: number;
}

/** Stands where a problem was reported. */
const NOTHING: Tree = { formula: { op: "number", value: 0 }, parts: 1 };

function overAll(formula: Formula): Formula {
  return mapTerms(formula, (term) => ({ ...term, scope: "all" }));
}

/** Gives any declared measure as a tree over aggregates. `atMeasures` is the dataset's `measures`. The scope learns the terms. */
export function formulaWriter(
  specs: Record<string, MeasureSpec>,
  terms: Map<string, AggregateTerm>,
  scope: Scope,
  atMeasures: Findings,
): (key: string) => Formula {
  const trees = new Map<string, Tree>();
  const open: string[] = [];
  for (const [key, term] of terms) {
    const parts = 1 + Math.floor(JSON.stringify(term.where ?? {}).length / WHERE_CHARACTERS_PER_PART);
    trees.set(key, { formula: term, parts });
    const declared = scope.measures.get(key);
    if (declared) declared.term = term;
  }

  function named(key: string, here: Findings): Tree {
    if (!findNumber(scope, key, "Arithmetic", here)) return NOTHING;
    if (!open.includes(key)) return written(key);
    const cycle = [...open.slice(open.indexOf(key)), key].join(" → ");
    here.refuse("reference", `A measure can't be made of itself: ${cycle}. Name another here.`);
    return NOTHING;
  }

  function expand(expression: Expression, here: Findings, seen: Map<string, Tree>): Tree {
    if (expression.op === "number") return { formula: expression, parts: 1 };
    if (expression.op === "measure") {
      const tree = seen.get(expression.key) ?? named(expression.key, here);
      seen.set(expression.key, tree);
      return tree;
    }
    return join(expression.op, expand(expression.left, here, seen), expand(expression.right, here, seen));
  }

  function derive({ ratio, formula = "" }: MeasureSpec, here: Findings): Tree {
    if (ratio) {
      const [num, den] = (["num", "den"] as const).map((side) => {
        const tree = named(ratio[side], here.at("ratio", side));
        return ratio[`${side}_scope`] === "all" ? { ...tree, formula: overAll(tree.formula) } : tree;
      });
      return join("/", num, den);
    }
    const expression = parseFormula(formula);
    if ("error" in expression) return here.at("formula").refuse("schema", expression.error) ?? NOTHING;
    return expand(expression, here.at("formula"), new Map());
  }

  function written(key: string): Tree {
    const known = trees.get(key);
    if (known) return known;
    const here = atMeasures.at(key);
    open.push(key);
    let tree = derive(specs[key], here);
    open.pop();
    if (tree.parts > MAX_FORMULA_PARTS) {
      const size = `${tree.parts} parts, and the limit is ${MAX_FORMULA_PARTS}`;
      here.refuse("schema", `With the measures that it names written out, this has ${size}. Do some of it in the SQL.`);
      tree = NOTHING;
    }
    trees.set(key, tree);
    return tree;
  }

  return (key) => written(key).formula;
}

function join(op: "+" | "-" | "*" | "/", left: Tree, right: Tree): Tree {
  return { formula: { op, left: left.formula, right: right.formula }, parts: left.parts + right.parts + 1 };
}
