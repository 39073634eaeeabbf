import type { TracedStatement } from "../../lineage/facts.ts";
import { excerpt } from "../../lineage/facts.ts";
import type { ApproximateTrace, Flaw, FlawedTrace, PartialTrace } from "../../lineage/trace.ts";
import { flagOf } from "../../model/view.ts";
import { quote } from "../../suggest.ts";
import { inWords } from "../composable.ts";

const ON_RECORDS = "Return the records, with no GROUP BY, and let the measure aggregate them.";

const FLAWS: Record<Flaw, { what: string; why: string; remedy: string }> = {
  distinct: {
    what: "an aggregate of distinct values",
    why: "a value that is in two rows' groups would count twice",
    remedy: 'Return the records with their id, and say "agg: count_distinct, column: ID".',
  },
  statistic: { what: "a statistic", why: "that of a whole doesn't follow from those of its parts", remedy: ON_RECORDS },
  window: {
    what: "a windowed aggregate",
    why: "each row's value already covers other rows, and ignores the reader's filters",
    remedy: 'Return the plain value. For a share of the total, say "ratio: { num: A, den: A, den_scope: all }".',
  },
  ratio: {
    what: "one aggregate divided by another",
    why: "ratios neither add up nor average to the ratio of the whole",
    remedy: 'Return both sides as columns, give each a measure, and say "ratio: { num: A, den: B }".',
  },
  repeated: {
    what: "a total that is repeated on several rows",
    why: "it would count once for each of them",
    remedy: 'Return the plain value. For a share of the total, say "ratio: { num: A, den: A, den_scope: all }".',
  },
  running_total: {
    what: "a running total",
    why: "each row's value already holds the earlier rows'",
    remedy: 'Return each row\'s own amount, and say "agg: sum".',
  },
  total_row: {
    what: "a total in a union with its own parts",
    why: "everything would count twice",
    remedy: "Remove the branch with the total: Islet works totals out.",
  },
  unknown_aggregate: {
    what: "an aggregate that Islet can't combine",
    why: "its parts may not make a whole",
    remedy: ON_RECORDS,
  },
  nested: {
    what: "one aggregate of another",
    why: "the inner one is grouped by the dimensions, which the reader's filters regroup",
    remedy: ON_RECORDS,
  },
  mixed: {
    what: "a different aggregate from row to row",
    why: "no one aggregate combines them all",
    remedy: "Give each aggregate a column of its own, with NULL in the other rows.",
  },
  wrapped: {
    what: "worked out from an aggregate",
    why: "the results for parts don't make the result for the whole",
    remedy:
      'Return the bare aggregates, and put arithmetic in a "formula", rounding in the "unit" and the rest inside the aggregate.',
  },
  rounded: {
    what: "a sum that a cast has rounded",
    why: "each row has lost its fraction",
    remedy: 'Remove the cast, and put rounding in the "unit".',
  },
  truncated: {
    what: "a sum divided as an integer",
    why: "each row has lost its remainder",
    remedy: "Divide by a decimal, such as 100.0, and don't cast the result to an integer.",
  },
};

export function measureText({ agg, percentile }: { agg: string; percentile?: number }): string {
  return percentile === undefined ? `agg: ${agg}` : `agg: ${agg}, percentile: ${percentile}`;
}

export function flawMessage(
  statement: TracedStatement,
  column: string,
  { flaw, construct, equals }: FlawedTrace,
): string {
  const { what, why, remedy } = FLAWS[flaw];
  const cause = `The column ${quote(column)} comes from ${excerpt(statement, construct)}, ${equals ? inWords(equals.agg) : what}`;
  const right = equals?.of
    ? `Select ${excerpt(statement, equals.of)} itself as ${column}, with no GROUP BY, and say "${measureText(equals)}".`
    : remedy;
  return `${cause}. It can't be aggregated again: ${why}. ${right}`;
}

export function partMessage(
  statement: TracedStatement,
  column: string,
  { agg, construct }: PartialTrace,
  declared: string,
): string {
  const right = agg === "count" ? '"agg: sum" or "agg: count"' : `"agg: ${agg}"`;
  return (
    `The column ${quote(column)} comes from ${excerpt(statement, construct)}, grouped by the dimensions, so ${declared} ` +
    `would be taken of groups and not of records. Say ${right}. For the ${declared} of the records, return them with no GROUP BY.`
  );
}

export function recountMessage(statement: TracedStatement, column: string, { construct }: PartialTrace): string {
  return (
    `The column ${quote(column)} comes from ${excerpt(statement, construct)} over an inner GROUP BY, so an entity that is in ` +
    'several groups counts once for each. To count it once, return its id and say "agg: count_distinct, column: ID". ' +
    'If each is in one group only, or you mean the pairs, say "allow: [reaggregate]".'
  );
}

export function approximateMessage(
  statement: TracedStatement,
  column: string,
  { construct }: ApproximateTrace,
): string {
  return (
    `The column ${quote(column)} comes from ${excerpt(statement, construct)}, which is an estimate, and every figure ` +
    'must be exact. Return the records, and say "agg: count_distinct", "agg: median" or "agg: percentile_cont".'
  );
}

export function shapeMessage(construct: string, fault: string, dimensions: string[]): string {
  const flags = dimensions.map((key) => `grouping(${key}) as ${flagOf(key)}`);
  const example = `select ${[...dimensions, ...flags].join(", ")}, … group by cube(${dimensions.join(", ")})`;
  return (
    `${construct} returns totals beside their parts, which only a lattice can tell apart, and ${fault}. ` +
    `Use a plain GROUP BY or none, since Islet works totals out. Or say "mode: lattice" and write: ${example}`
  );
}

export function untracedMessage(reason: string): string {
  return (
    `Islet could not trace this statement's columns, because ${reason}. It takes each row for a record, and has not ` +
    "checked for aggregates that would be aggregated again. Check that yourself, or simplify the statement."
  );
}
