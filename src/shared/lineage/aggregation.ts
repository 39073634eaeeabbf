import { COLLECTORS, isPositional, PARTIALS, STATISTICS } from "./functions.ts";
import type { Relation } from "./scope.ts";
import {
  type Extent,
  extentOfAll,
  type FlawedTrace,
  firstFault,
  flawed,
  isGroupPart,
  RECORD,
  type Trace,
} from "./trace.ts";
import type { Call } from "./tree.ts";

/** The groups of one select. */
export interface Grouping {
  extent: Extent;
  keys: number;
  /** Its FROM and WHERE, as text. */
  rows: string;
  /** It reads all of one CTE or derived table. */
  readsAll: boolean;
  /** Its rows are distinct values of one column within each group, so that to count them is a distinct count. */
  countsDistinct: boolean;
  /** Its rows are entities, of which one may be in several groups. */
  recounts: boolean;
  /** The relations of which each group has all the earlier rows. */
  accumulated: Set<Relation>;
}

/** What an aggregate makes of its arguments. `written` is its text, less any difference in spacing or case. */
export function aggregate(call: Call, args: Trace[], grouping: Grouping, written: string): Trace {
  const { name, span } = call;
  const { extent, keys } = grouping;
  const agg = PARTIALS.get(name);
  const fault = firstFault(args);
  if (fault?.kind === "approximate") return fault;

  const isDistinct = call.distinct && agg !== "min" && agg !== "max";
  const addsOnes = agg === "sum" && args[0]?.kind === "constant" && args[0].value === 1;
  if ((agg === "count" && isDistinct) || ((agg === "count" || addsOnes) && grouping.countsDistinct)) {
    return { ...flawed("distinct", span, extent), equals: { agg: "count_distinct", of: call.args[0]?.span } };
  }
  if (isDistinct && name !== "string_agg") return flawed("distinct", span, extent);
  const covers = { records: `${written} ${grouping.rows}`, keys };
  if (agg === "count") return { kind: "partial", extent, agg, construct: span, covers, recounts: grouping.recounts };
  if (fault) return { ...fault, extent };

  const inner = args.find((arg) => arg.kind === "partial");
  if (agg && inner && (inner.agg === agg || (inner.agg === "count" && agg === "sum"))) {
    const same = grouping.readsAll && !call.filter && inner.covers;
    const division = isGroupPart(inner) ? inner.division : undefined;
    return {
      kind: "partial",
      extent,
      agg: inner.agg,
      construct: span,
      division,
      recounts: inner.recounts,
      covers: same ? { ...same, keys } : covers,
    };
  }
  if (STATISTICS.has(name)) {
    return { ...flawed("statistic", span, extent), equals: args.some(isGroupPart) ? undefined : statisticOf(call) };
  }
  if (args.some(isGroupPart)) return flawed("nested", span, extent);
  if (agg) return { kind: "partial", extent, agg, construct: span, covers };
  return COLLECTORS.test(name) && extent === "entity"
    ? { kind: "plain", extent }
    : flawed("unknown_aggregate", span, extent);
}

function statisticOf({ name, args }: Call): FlawedTrace["equals"] {
  const agg = STATISTICS.get(name);
  const of = args.at(-1)?.span;
  if (agg !== "percentile_cont" && agg !== "percentile_disc") return agg && { agg, of };
  const [fraction] = args;
  const percentile = fraction?.kind === "constant" ? fraction.value : undefined;
  return typeof percentile === "number" ? { agg, percentile, of } : undefined;
}

/** `inputs` are its arguments and what it is ordered and partitioned by. */
export function overWindow(call: Call, args: Trace[], inputs: Trace[]): Trace {
  const fault = firstFault(args);
  if (fault?.kind === "approximate") return fault;
  const extent = extentOfAll(inputs);
  if (!isPositional(call) || extent === "dimensions")
    return flawed("window", call.span, extent === "dimensions" ? extent : "entity");
  return fault ?? (extentOfAll(args) === "entity" ? { kind: "plain", extent: "entity" } : RECORD);
}
