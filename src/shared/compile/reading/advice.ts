import { cubeShapeOf } from "../../lineage/cube.ts";
import type { StatementFacts, TracedStatement } from "../../lineage/facts.ts";
import { definitionOf } from "../../lineage/structure.ts";
import type { Trace } from "../../lineage/trace.ts";
import { traceStatement } from "../../lineage/tracer.ts";
import { KIND_OF } from "../../model/column-type.ts";
import type { Problem } from "../../problems.ts";
import type { ResultColumn } from "../../sources/source.ts";
import { quote } from "../../suggest.ts";
import { isNamedLikeLevel, likelyStockMessage } from "../aggregates.ts";
import { findColumn } from "../columns.ts";
import { Findings } from "../findings.ts";
import type { Mode } from "../modes/shipping.ts";
import { approximateMessage, flawMessage, shapeMessage, untracedMessage } from "./messages.ts";

/** What an author means to declare. */
export interface Intentions {
  mode?: Mode;
  /** Result columns. */
  stock?: string[];
}

/** What a publish would find in a statement, as far as that is known before there is a spec. */
export function adviseOnStatement(statement: StatementFacts, { mode, stock = [] }: Intentions): Problem[] {
  const findings = new Findings();
  const atSql = findings.at("sql");
  // No measure could read a column whose name is taken twice, or whose type Islet can't carry.
  for (const name of new Set(statement.columns.map((column) => column.name)))
    findColumn(statement.columns, name, atSql);
  if (statement.traced) adviseOnTraces(statement, mode, atSql);
  else atSql.advise("untraced", untracedMessage(statement.reason));
  adviseOnStocks(statement.columns, stock, findings);
  return [...findings.problems, ...findings.advisories];
}

function adviseOnTraces(statement: TracedStatement, mode: Mode | undefined, here: Findings): void {
  const { columns: traces } = traceStatement(statement, []);
  const dimensions = likelyDimensions(statement, traces);
  const shape = cubeShapeOf(statement, dimensions);
  const readsCells = shape !== undefined && "flags" in shape && (mode ?? "lattice") === "lattice";
  if (shape && !readsCells) {
    const fault = "fault" in shape ? shape.fault : `the mode is ${mode}`;
    here.advise(
      "lattice_shape",
      shapeMessage(
        shape.construct,
        fault,
        dimensions.map(({ key }) => key),
      ),
    );
  }
  for (const [index, trace] of traces.entries()) {
    const { name } = statement.columns[index];
    if (trace.kind === "approximate") here.advise("approximate", approximateMessage(statement, name, trace));
    if (trace.kind !== "flawed" || (readsCells && trace.equals)) continue;
    const inCube = mode === "cube" ? " A cube may not have such a column at all." : "";
    here.advise("non_additive", flawMessage(statement, name, trace) + inCube);
  }
}

/** The columns that are neither aggregates nor GROUPING() flags. */
function likelyDimensions(
  { columns, tree, scope }: TracedStatement,
  traces: Trace[],
): { key: string; index: number }[] {
  const outputs = tree.kind === "select" ? scope.outputsOf(tree) : [];
  return outputs.flatMap(({ value }, index) => {
    const definition = definitionOf(value, scope);
    const isFlag = definition.kind === "call" && definition.name === "grouping";
    const { kind, extent } = traces[index];
    return kind === "plain" && extent === "record" && !isFlag ? { key: columns[index].name, index } : [];
  });
}

function adviseOnStocks(columns: ResultColumn[], stock: string[], findings: Findings): void {
  const declared = stock.map((name, index) => {
    const here = findings.at("stock", index);
    const column = findColumn(columns, name, here);
    if (!column) return undefined;
    here.advise(
      "stock",
      `${quote(column.name)} is a stock: a level at one moment, which a sum over periods would count once for each. ` +
        'With "stock: true" its measure reads the latest period, so keep the period as a dimension.',
    );
    return column.name;
  });
  for (const { name, type } of columns) {
    if (!type || KIND_OF[type] !== "number" || !isNamedLikeLevel(name) || declared.includes(name)) continue;
    findings.at("sql").advise("likely_stock", likelyStockMessage(name));
  }
}
