import { z } from "zod";
import { valueSchema } from "../../answer-schemas.ts";
import { isNear, type Total, toDecimal } from "../../checks/figures.ts";
import { shownBy } from "../../compile/shown.ts";
import type { StatementFacts } from "../../lineage/facts.ts";
import { originOf } from "../../lineage/origin.ts";
import { splitGrain } from "../../model/calendar.ts";
import type { Extract } from "../../model/extract.ts";
import { type AggregateTerm, type DatasetView, termsOf, type View } from "../../model/view.ts";
import type { Snapshot } from "../../snapshot/snapshot.ts";
import type { Source } from "../../sources/source.ts";
import { wholeTotals } from "./whole-totals.ts";

/** Measures of several datasets that take one aggregate of one source column, and differ. Both may be right. */
export const rollupSchema = z.object({
  datasets: z.array(
    z.object({
      dataset: z.string(),
      measure: z.string(),
      aggregate: z.string(),
      column: z.string(),
      scope: z.string(),
      value: valueSchema,
    }),
  ),
});

export type Rollup = z.infer<typeof rollupSchema>;

interface Candidate {
  facts: Omit<Rollup["datasets"][number], "value">;
  table: string;
  shown: boolean;
}

/** The column of the author's statement, which has another name where the source aggregates for Islet. */
function resultColumn({ column, cell }: AggregateTerm, extracts: Extract[]): string | undefined {
  const values = extracts.flatMap(({ rollup }) => rollup?.values ?? []);
  const value = values.find(({ name }) => name === (cell?.column ?? column));
  return value ? value.of?.column : (column ?? cell?.column);
}

/** A sum of sums is a sum, so a grouped statement and a record-level one can be compared. */
function aggregateName({ agg, declared = agg, percentile }: AggregateTerm, inStatement: string | undefined): string {
  const name = percentile === undefined ? declared : `${declared}(${percentile})`;
  if (inStatement === undefined || inStatement === declared) return name;
  return declared === "sum" && inStatement === "count" ? inStatement : `${name} of ${inStatement}`;
}

function scopeText({ where, stock }: AggregateTerm, ofStatement: string): string {
  const period = stock?.period && `only the ${stock.reads} "${stock.period}"`;
  return [ofStatement, where && `only ${JSON.stringify(where)}`, period].filter(Boolean).join("; ");
}

function isShownRolledUp(term: AggregateTerm, dataset: DatasetView, view: View): boolean {
  const identity = (each: AggregateTerm): string => JSON.stringify({ ...each, scope: undefined });
  const periods = dataset.dimensions.filter(({ key, kind }) => kind === "date" || key === term.stock?.period);
  return view.tiles.some((tile) => {
    const shown = shownBy(tile, view);
    if (shown?.dataset !== dataset.key) return false;
    const perPeriod = shown.by.some((name) => periods.some(({ key }) => key === splitGrain(name).key));
    return dataset.measures
      .flatMap(({ key, formula }) => (shown.measures.includes(key) ? termsOf(formula) : []))
      .some((each) => identity(each) === identity(term) && (!perPeriod || each.scope === "all"));
  });
}

function candidatesOf(dataset: DatasetView, view: View, statement: StatementFacts, extracts: Extract[]): Candidate[] {
  const own = extracts.filter((extract) => extract.dataset === dataset.key);
  return dataset.measures.flatMap(({ key: measure, formula: term }) => {
    // A stock with no period has no rolled-up value.
    if (term.op !== "aggregate" || (term.stock && !term.stock.period)) return [];
    const read = resultColumn(term, own);
    const origin = read === undefined ? undefined : originOf(statement, read);
    if (!origin) return [];
    const aggregate = aggregateName(term, origin.aggregate);
    return {
      facts: { dataset: dataset.key, measure, aggregate, column: origin.column, scope: scopeText(term, origin.scope) },
      table: origin.table,
      shown: isShownRolledUp(term, dataset, view),
    };
  });
}

function areComparable(a: Candidate, b: Candidate): boolean {
  const isAlike = a.table === b.table && a.facts.column === b.facts.column && a.facts.aggregate === b.facts.aggregate;
  return isAlike && a.facts.dataset !== b.facts.dataset && (a.shown || b.shown);
}

function differ(a: Total, b: Total): boolean {
  const [left, right] = [toDecimal(a.value), toDecimal(b.value)];
  return left && right ? !isNear(left, right, 0, a.exact && b.exact) : a.value !== b.value;
}

/** `open` reaches the source, for the totals of datasets of which the snapshot has only a sample. */
export async function findRollups(
  view: View,
  statements: Record<string, StatementFacts | undefined>,
  extracts: Extract[],
  snapshot: Snapshot,
  open: () => Promise<Source>,
): Promise<Rollup[]> {
  const candidates = view.datasets.flatMap((dataset) => {
    const statement = statements[dataset.key];
    return statement ? candidatesOf(dataset, view, statement, extracts) : [];
  });
  const paired = candidates.filter((a) => candidates.some((b) => areComparable(a, b)));
  const wanted = paired.map(({ facts }) => facts);
  const totals = await wholeTotals(wanted, { view, extracts, snapshot, open });
  const valued = paired.flatMap((candidate) => {
    const total = totals.get(candidate.facts.dataset)?.get(candidate.facts.measure);
    return total && !total.unavailable ? { ...candidate, total } : [];
  });

  const rollups = new Map<string, Rollup>();
  for (const candidate of valued) {
    const { table, facts, total } = candidate;
    if (!valued.some((other) => areComparable(candidate, other) && differ(total, other.total))) continue;
    const key = JSON.stringify([facts.aggregate, table, facts.column]);
    rollups.set(key, { datasets: [...(rollups.get(key)?.datasets ?? []), { ...facts, value: total.value }] });
  }
  return [...rollups.values()];
}
