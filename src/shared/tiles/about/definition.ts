import {
  type Aggregate,
  type AggregateTerm,
  type DatasetView,
  type Formula,
  type MeasureView,
  termsOf,
  type View,
} from "../../model/view.ts";
import { capitalised } from "../../words.ts";
import { fieldLabel, fieldOf } from "../fields.ts";
import { describeFilter } from "../filter.ts";
import { memberFormatter } from "../format.ts";

const AGGREGATE_WORDS: Record<Aggregate, (of: string, percentile: string) => string> = {
  sum: (of) => `the sum ${of}`,
  count: (of) => `a count of the records with a value ${of}`,
  min: (of) => `the lowest value ${of}`,
  max: (of) => `the highest value ${of}`,
  avg: (of) => `the average ${of}`,
  count_distinct: (of) => `the number of different values ${of}`,
  median: (of) => `the median ${of}`,
  percentile_cont: (of, percentile) => `percentile ${percentile} ${of}, interpolated between values`,
  percentile_disc: (of, percentile) => `percentile ${percentile} ${of}, as a value that occurs`,
  stddev: (of) => `the sample standard deviation ${of}`,
  variance: (of) => `the sample variance ${of}`,
  mode: (of) => `the most frequent value ${of}`,
};

const SIGNS = { "+": "+", "-": "−", "*": "×", "/": "÷" };

function aggregateWords(term: AggregateTerm, locale: string): string {
  const agg = term.declared ?? term.agg;
  const { column } = term;
  if (agg === "count" && (term.addsCounts || column === undefined)) return "a count of records";
  // A lattice keeps no word of the column behind its figures.
  const of = column === undefined ? "across the records" : `of “${column.replaceAll("_", " ").trim()}”`;
  const percentile = (100 * (term.percentile ?? 0.5)).toLocaleString(locale, { maximumSignificantDigits: 10 });
  return AGGREGATE_WORDS[agg](of, percentile);
}

function termWords(term: AggregateTerm, dataset: DatasetView, view: View): string {
  const conditions = Object.entries(term.where ?? {}).map(([name, filter]) => {
    const field = fieldOf(view, name, dataset.key);
    return `${fieldLabel(field)}: ${describeFilter(filter, memberFormatter(field, view.locale))}`;
  });
  const { stock } = term;
  const period = stock?.period === undefined ? "period" : fieldOf(view, stock.period, dataset.key).label;
  return [
    aggregateWords(term, view.locale),
    conditions.length > 0 && `only for ${conditions.join(" and ")}`,
    stock && `at the ${stock.reads === "last" ? "latest" : "earliest"} ${period} and never added up over time`,
    term.scope && "over all the data, whatever the filters and groups",
  ]
    .filter(Boolean)
    .join(", ");
}

/** The declared measure that a term was written out from. */
export function measureBehind(term: AggregateTerm, dataset: DatasetView): MeasureView | undefined {
  const text = (formula: Formula): string => JSON.stringify({ ...formula, scope: undefined });
  return dataset.measures.find(
    ({ formula }) => formula.op === "aggregate" && !formula.scope && text(formula) === text(term),
  );
}

function spelled(formula: Formula, nameOf: (term: AggregateTerm) => string): string {
  if (formula.op === "number") return String(formula.value);
  if (formula.op === "aggregate") return nameOf(formula);
  const side = (part: Formula): string => ("left" in part ? `(${spelled(part, nameOf)})` : spelled(part, nameOf));
  return `${side(formula.left)} ${SIGNS[formula.op]} ${side(formula.right)}`;
}

/** A measure in words: one sentence, or its arithmetic and then a sentence for each part. */
export function definitionOf({ formula }: MeasureView, dataset: DatasetView, view: View): string[] {
  if (formula.op === "aggregate") return [`${capitalised(termWords(formula, dataset, view))}.`];
  const nameOf = (term: AggregateTerm): string => {
    const name = measureBehind(term, dataset)?.label ?? capitalised(aggregateWords(term, view.locale));
    return term.scope ? `${name} overall` : name;
  };
  const parts = termsOf(formula).map((term) => `${nameOf(term)} is ${termWords(term, dataset, view)}.`);
  return [`${spelled(formula, nameOf)}, worked out after filtering.`, ...new Set(parts)];
}
