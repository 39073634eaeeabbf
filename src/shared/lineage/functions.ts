import type { Aggregate } from "../model/view.ts";
import type { Catalog } from "./catalog.ts";
import type { PartialTrace } from "./trace.ts";
import type { Call, Expression } from "./tree.ts";

export const PARTIALS = new Map<string, PartialTrace["agg"]>([
  ["sum", "sum"],
  ["count", "count"],
  ["min", "min"],
  ["max", "max"],
  ["bool_and", "min"],
  ["every", "min"],
  ["bool_or", "max"],
]);

/** With the measure that equals each, where Islet has one. */
export const STATISTICS = new Map<string, Aggregate | undefined>([
  ["avg", "avg"],
  ["median", "median"],
  ["percentile_cont", "percentile_cont"],
  ["percentile_disc", "percentile_disc"],
  ["mode", "mode"],
  ["stddev", "stddev"],
  ["stddev_samp", "stddev"],
  ["variance", "variance"],
  ["var_samp", "variance"],
  ...["stddev_pop", "var_pop", "corr", "covar_pop", "covar_samp"].map((name) => [name, undefined] as const),
]);

/** They gather or pick values, so for one entity they give its attributes. */
export const COLLECTORS = /^(any_value|(array|string|jsonb?|jsonb?_object|range)_agg)$/;

/** Window functions that give each row a value of its own, and add nothing up. */
const POSITIONAL = new Set(["row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lag", "lead"]);

const APPROXIMATE =
  /^(approx|apx_|hll|hyperloglog|tdigest|t_digest|topn|kll_|percentile_(agg|approx)|minhash|histogram_numeric)|sketch/;

const SET_RETURNING =
  /^(unnest|generate_(series|subscripts)|regexp_(matches|split_to_table)|string_to_table|jsonb_path_query(_tz)?|jsonb?_(array_elements(_text)?|each(_text)?|object_keys|(to|populate)_recordset))$/;

export function isSetReturning({ name }: Call): boolean {
  return SET_RETURNING.test(name);
}

export function isApproximate({ name }: Call): boolean {
  return APPROXIMATE.test(name.toLowerCase());
}

export function isPositional({ name }: Call): boolean {
  return POSITIONAL.has(name);
}

/** Whether it makes one value of a group's rows, which with OVER it doesn't. */
export function isAggregate(expression: Expression, catalog: Catalog): boolean {
  if (expression.kind !== "call" || expression.over) return false;
  const { name, aggregateSyntax = false } = expression;
  const isKnown = PARTIALS.has(name) || STATISTICS.has(name) || COLLECTORS.test(name);
  return aggregateSyntax || isKnown || catalog.aggregates.has(name);
}
