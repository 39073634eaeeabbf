import { type CubeShape, cubeShapeOf } from "../../lineage/cube.ts";
import type { StatementFacts, TracedStatement } from "../../lineage/facts.ts";
import { excerpt } from "../../lineage/facts.ts";
import { type Flaw, type FlawedTrace, isGroupPart, type Trace } from "../../lineage/trace.ts";
import { type Traces, traceStatement } from "../../lineage/tracer.ts";
import type { Span } from "../../lineage/tree.ts";
import type { AggregateTerm } from "../../model/view.ts";
import type { DatasetSpec } from "../../spec/dataset-schema.ts";
import { quote } from "../../suggest.ts";
import type { CompiledAggregate } from "../aggregates.ts";
import { COMBINED_BY, isAdditive } from "../composable.ts";
import type { Findings } from "../findings.ts";
import type { Mode } from "../modes/shipping.ts";
import {
  approximateMessage,
  flawMessage,
  measureText,
  partMessage,
  recountMessage,
  shapeMessage,
  untracedMessage,
} from "./messages.ts";

/** What the choice of a mode needs to know of a statement. */
export interface Reading {
  traced: boolean;
  authorsCube?: { flags: Record<string, string> };
  nonAdditiveColumns: { column: string; construct: string }[];
  /** The sums, counts and extremes of groups, with the aggregates that combine each. */
  partColumns: { column: string; construct: string; combinedBy: AggregateTerm["agg"][] }[];
}

/** The result column of each dimension, by its key. */
type DimensionColumns = Record<string, string>;

/** A cube is refused for a column with one of these, even if no measure reads it. */
const NEVER_IN_CUBE: Flaw[] = ["distinct", "statistic", "window", "ratio"];
const ALLOW_HINT = 'If you do mean to aggregate it again, say "allow: [reaggregate]".';

function indexOf({ columns }: TracedStatement, column: string): number {
  return columns.findIndex(({ name }) => name === column);
}

function tracesOf(statement: TracedStatement, dimensionColumns: string[]): Traces {
  return traceStatement(
    statement,
    dimensionColumns.map((column) => indexOf(statement, column)),
  );
}

function shapeOf(statement: TracedStatement, dimensions: DimensionColumns, spec?: DatasetSpec): CubeShape | undefined {
  const located = Object.entries(dimensions).map(([key, column]) => ({
    key,
    index: indexOf(statement, column),
    asDay: spec?.dimensions[key]?.type === "date",
  }));
  return cubeShapeOf(statement, located);
}

export function readingOf(statement: StatementFacts, dimensions: DimensionColumns): Reading {
  if (!statement.traced) return { traced: false, nonAdditiveColumns: [], partColumns: [] };
  const dimensionColumns = Object.values(dimensions);
  const { columns } = tracesOf(statement, dimensionColumns);
  const shape = shapeOf(statement, dimensions);
  return {
    traced: true,
    authorsCube: shape && "flags" in shape ? { flags: shape.flags } : undefined,
    nonAdditiveColumns: columns.flatMap((trace, index) => {
      const column = statement.columns[index].name;
      if ((trace.kind !== "flawed" && trace.kind !== "approximate") || dimensionColumns.includes(column)) return [];
      return { column, construct: excerpt(statement, trace.construct) };
    }),
    partColumns: columns.flatMap((trace, index) => {
      if (!isGroupPart(trace)) return [];
      const combinedBy: AggregateTerm["agg"][] = trace.agg === "count" ? ["sum", "count"] : [trace.agg];
      return { column: statement.columns[index].name, construct: excerpt(statement, trace.construct), combinedBy };
    }),
  };
}

/** Holds each measure to what its column allows in this mode. `here` is the dataset. */
export function checkReading(
  mode: Mode,
  spec: DatasetSpec,
  statement: StatementFacts,
  aggregates: Map<string, CompiledAggregate>,
  dimensions: DimensionColumns,
  here: Findings,
): void {
  const atSql = here.at("sql");
  if (!statement.traced) {
    atSql.warn("untraced", untracedMessage(statement.reason));
    return;
  }
  // A dimension that has no column is refused already, and would make a grouping look like something else.
  const isWhole = Object.keys(dimensions).length === Object.keys(spec.dimensions).length;
  const shape = shapeOf(statement, dimensions, spec);
  if (shape && isWhole && ("fault" in shape || mode !== "lattice")) {
    const fault = "fault" in shape ? shape.fault : `this dataset's mode is ${mode}`;
    atSql.refuse("lattice_shape", shapeMessage(shape.construct, fault, Object.keys(dimensions)));
  }
  const readsCells = shape !== undefined && mode === "lattice";

  const { columns: traces } = tracesOf(statement, Object.values(dimensions));
  const unread = new Set(statement.columns.map(({ name }) => name));
  for (const column of Object.values(dimensions)) unread.delete(column);
  for (const [key, { term, column }] of aggregates) {
    if (!column) continue;
    unread.delete(column.name);
    const trace = traces[indexOf(statement, column.name)];
    const atMeasure = here.at("measures", key);
    const allowed = spec.measures[key].allow?.includes("reaggregate");
    if (isGroupPart(trace) && trace.recounts && term.agg === "sum" && !allowed) {
      atMeasure.warn("non_additive", recountMessage(statement, column.name, trace));
    }
    if (trace.kind === "approximate")
      atMeasure.refuse("approximate", approximateMessage(statement, column.name, trace));
    else if (readsCells) checkCell(statement, column.name, trace, term, atMeasure);
    else {
      const message = faultOf(statement, column.name, trace, term);
      if (!message || (allowed && mode !== "cube")) continue;
      const hint = allowed ? 'A cube never takes "allow: [reaggregate]": name another mode.' : ALLOW_HINT;
      atMeasure.refuse("non_additive", `${message} ${hint}`);
    }
  }

  for (const column of unread) {
    const trace = traces[indexOf(statement, column)];
    if (trace.kind === "approximate" && ["cube", "lattice", "hybrid"].includes(mode)) {
      atSql.refuse("approximate", approximateMessage(statement, column, trace));
    } else if (trace.kind === "flawed" && mode === "cube" && NEVER_IN_CUBE.includes(trace.flaw)) {
      atSql.refuse(
        "non_additive",
        `${flawMessage(statement, column, trace)} A cube may not have such a column: if no measure needs it, drop it.`,
      );
    }
  }
}

function combines(agg: AggregateTerm["agg"], trace: Trace): boolean {
  return trace.kind === "partial" && agg === COMBINED_BY[trace.agg];
}

function faultOf(statement: TracedStatement, column: string, trace: Trace, { agg }: AggregateTerm): string | undefined {
  if (trace.kind === "flawed") return flawMessage(statement, column, trace);
  return isGroupPart(trace) && !combines(agg, trace) ? partMessage(statement, column, trace, agg) : undefined;
}

function isSameFigure(a: FlawedTrace["equals"], b: AggregateTerm): boolean {
  const spelled = ({ agg, percentile }: Pick<AggregateTerm, "agg" | "percentile">): string =>
    measureText(agg === "median" ? { agg: "percentile_cont", percentile: 0.5 } : { agg, percentile });
  return a !== undefined && spelled(a) === spelled(b);
}

/** In an author's own lattice a measure reads its cell, so it must say what the cell holds. */
function checkCell(
  statement: TracedStatement,
  column: string,
  trace: Trace,
  term: AggregateTerm,
  here: Findings,
): void {
  const cause = "In a GROUP BY CUBE a measure reads its cell, so its agg must match the SQL";
  const mismatch = (construct: Span, right: string): string =>
    `${cause}. The column ${quote(column)} is ${excerpt(statement, construct)}: say "${right}".`;
  if (isGroupPart(trace)) {
    if (!combines(term.agg, trace)) here.refuse("lattice_shape", mismatch(trace.construct, measureText(trace)));
  } else if (trace.kind !== "flawed") {
    here.refuse(
      "lattice_shape",
      `${cause}, and ${quote(column)} is no aggregate. Return one, such as sum(…) as ${column}.`,
    );
  } else if (!trace.equals) {
    here.refuse("non_additive", flawMessage(statement, column, trace));
  } else if (!isSameFigure(trace.equals, term)) {
    const code = isAdditive(term.agg) ? "non_additive" : "lattice_shape";
    here.refuse(code, mismatch(trace.construct, measureText(trace.equals)));
  }
}
