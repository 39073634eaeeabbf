import { KIND_OF } from "../model/column-type.ts";
import type { Filters } from "../model/query.ts";
import type { Aggregate, AggregateTerm, ValueKind } from "../model/view.ts";
import { COUNTS } from "../model/view.ts";
import { castToNumber } from "../sources/casts.ts";
import type { MeasureSpec } from "../spec/dataset-schema.ts";
import { quote } from "../suggest.ts";
import { type Column, findColumn } from "./columns.ts";
import { toFilter } from "./conditions.ts";
import type { Findings } from "./findings.ts";
import { addsUpCounts, type Measurable } from "./reading/counts.ts";
import { findDimension, type Scope } from "./scope.ts";

export interface CompiledAggregate {
  term: AggregateTerm;
  kind: ValueKind | undefined;
  column?: Column;
}

const PICKS: Aggregate[] = ["min", "max", "mode"];

const LEVEL = /(^|_)(ending|closing|opening|balances?|arr|mrr|headcount|on_hand|inventory|outstanding|backlog)(_|$)/;
const FLOW = /(^|_)(new|added|lost|churn|churned|expansion|contraction|change|changes|delta|growth|movement)(_|$)/;

export function isNamedLikeLevel(name: string): boolean {
  return LEVEL.test(name.toLowerCase()) && !FLOW.test(name.toLowerCase());
}

export function likelyStockMessage(column: string): string {
  return (
    `${quote(column)} is named like a level, which a sum over several periods counts once for each. ` +
    'Say "stock: true" on its measure to read the latest period. If adding it up is right, say "stock: false".'
  );
}

function toWhere(written: Filters, scope: Scope, here: Findings): Filters {
  const where: Filters = {};
  for (const [name, filter] of Object.entries(written)) {
    const dimension = findDimension(scope, name, here.at(name));
    if (dimension) where[name] = toFilter(filter, dimension, here.at(name));
  }
  return where;
}

/** A measure that has `agg`. */
export function compileAggregate(
  key: string,
  spec: MeasureSpec & { agg: Aggregate },
  measurable: Measurable,
  here: Findings,
): CompiledAggregate {
  const { columns, scope } = measurable;
  const { agg, percentile } = spec;
  const where = spec.where && toWhere(spec.where, scope, here.at("where"));
  const term: AggregateTerm = { op: "aggregate", agg, percentile, where };
  if (agg === "count" && addsUpCounts(key, spec.column, measurable, here)) {
    Object.assign(term, { agg: "sum", addsCounts: true, declared: "count" } satisfies Partial<AggregateTerm>);
  } else if (agg === "count" && spec.column === undefined) return { term, kind: "number" };

  const atColumn = spec.column === undefined ? here : here.at("column");
  const column = findColumn(columns, spec.column ?? key, atColumn);
  if (!column) return { term, kind: PICKS.includes(agg) ? undefined : "number" };
  term.column = column.name;
  if (PICKS.includes(agg)) return { term, kind: KIND_OF[column.type], column };

  if (!COUNTS.includes(agg) && KIND_OF[column.type] !== "number") {
    const cast = column.type === "boolean" || column.type === "text" ? castToNumber(column, column.type) : undefined;
    const remedy = cast ? `Cast it in the SQL (${cast}), or use` : "Use";
    const cause = `${agg} needs numbers, and the column ${quote(column.name)} is ${column.typeName}.`;
    atColumn.refuse("schema", `${cause} ${remedy} one of: ${[...COUNTS, ...PICKS].join(", ")}.`);
  } else if (agg === "sum" && spec.stock === undefined && isNamedLikeLevel(column.name)) {
    here.warn("likely_stock", likelyStockMessage(column.name));
  }
  return { term, kind: "number", column };
}
