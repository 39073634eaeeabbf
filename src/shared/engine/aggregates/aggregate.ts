import type { Aggregate, AggregateTerm } from "../../model/view.ts";
import type { Dataset } from "../../snapshot/dataset.ts";
import type { StoredColumn } from "../../snapshot/manifest.ts";
import { type Task, together, visiting } from "../scan/task.ts";
import type { Grouping, Scope } from "../scan/visit.ts";
import type { Workspace } from "../workspace.ts";
import { distinctCounts } from "./distinct.ts";
import {
  countFigures,
  doubleOf,
  type Figures,
  MEMBER_BYTES,
  numberFigures,
  pickedFigures,
  sumFigures,
} from "./figures.ts";
import type { Groups } from "./gather.ts";
import { modes } from "./mode.ts";
import { percentiles } from "./percentiles.ts";
import { Totals } from "./totals.ts";
import { variances } from "./variance.ts";

/** An aggregate, with the records that it reads. */
export interface ScopedTerm {
  term: AggregateTerm;
  scope: Scope;
}

export interface Aggregated {
  /** How many records each slot has. */
  records: Float64Array;
  figures: Map<ScopedTerm, Figures>;
  /** Gives the additive figures of all groups but some a slot of their own, and returns it. Call it once. */
  addUpRest(slots: number[]): number;
}

type Family = "additive" | "variance" | "distinct" | "mode" | "percentile";

const FAMILIES: Record<Aggregate, Family> = {
  sum: "additive",
  count: "additive",
  min: "additive",
  max: "additive",
  avg: "additive",
  stddev: "variance",
  variance: "variance",
  count_distinct: "distinct",
  mode: "mode",
  median: "percentile",
  percentile_cont: "percentile",
  percentile_disc: "percentile",
};

/** Whether cells can answer it. */
export function isAdditive({ term }: ScopedTerm): boolean {
  return FAMILIES[term.agg] === "additive";
}

/** No less than what `aggregate` holds for each slot. */
export function slotBytes(data: Dataset, terms: ScopedTerm[]): number {
  function termBytes({ agg, column }: AggregateTerm): number {
    if (column === undefined) return 8;
    const stored = data.source(column);
    const limbs = (): number => data.number(stored.number).limbs.length;
    const picked = stored.order === stored.ids ? 8 + MEMBER_BYTES : 8;
    switch (FAMILIES[agg]) {
      case "variance":
        return 8 * (3 + limbs());
      case "distinct":
        return 12;
      case "mode":
        return 12 + MEMBER_BYTES;
      case "percentile":
        return 12 + 2 * picked;
      case "additive":
        if (agg === "min" || agg === "max") return picked;
        return 8 * (agg === "count" ? 1 : limbs() + 1);
    }
  }
  return terms.reduce((bytes, { term }) => bytes + termBytes(term), 8);
}

/** Works out some aggregates for every slot of a grouping. `knownRecords` saves counting them again. */
export async function* aggregate(
  scope: Scope,
  grouping: Grouping,
  terms: ScopedTerm[],
  workspace: Workspace,
  knownRecords?: Float64Array,
): Task<Aggregated> {
  const totals = new Map([[scope, new Totals(scope, grouping, workspace.state, knownRecords)]]);
  const totalsOf = (within: Scope): Totals => {
    const found = totals.get(within) ?? new Totals(within, grouping, workspace.state);
    totals.set(within, found);
    return found;
  };
  const records = totalsOf(scope).records();
  const additive = terms
    .filter(isAdditive)
    .map((each) => ({ each, finish: additiveFigures(each, totalsOf(each.scope), workspace) }));
  const counting = visiting([...totals.values()].flatMap(({ visits }) => visits));
  const figures = new Map<ScopedTerm, Figures>();
  function addUpRest(slots: number[]): number {
    const ascending = slots.toSorted((left, right) => left - right);
    for (const each of totals.values()) each.addUpRest(ascending);
    return grouping.slots;
  }

  // The other aggregates size their memory by each group's records, so they wait until those are counted.
  if (!knownRecords) yield* counting;
  if (grouping.overflowed) return { records, figures, addUpRest };
  const others = sharingWork(terms.filter((each) => !isAdditive(each))).map(async function* (sharing): Task<void> {
    const found = yield* rowFigures({ scope: sharing[0].scope, grouping, records, workspace }, sharing);
    for (const [index, each] of sharing.entries()) figures.set(each, found[index]);
  });
  yield* together([counting, ...others]);
  for (const { each, finish } of additive) figures.set(each, await finish());
  return { records, figures, addUpRest };
}

/** Asks `totals` for what a term needs, and returns what makes its figures once those are in. */
function additiveFigures(
  { term, scope }: ScopedTerm,
  totals: Totals,
  workspace: Workspace,
): () => Figures | Promise<Figures> {
  const { agg, column } = term;
  const { data } = scope;
  const stored = column === undefined ? undefined : data.source(column);
  if (agg === "min" || agg === "max") {
    const order = stored?.order as string;
    const picked = totals.summary(agg, order);
    return () => pickedFigures(data, order, picked, workspace.state);
  }
  const number = stored && data.number(stored.number);
  const counts = number ? totals.count(number) : totals.records();
  if (agg === "count" || !number) return () => countFigures(counts);
  const sums = sumFigures(
    number,
    number.limbs.map((limb) => totals.summary("sum", limb)),
    counts,
  );
  if (agg === "sum") return () => sums;
  return () =>
    numberFigures((slot) => (counts[slot] === 0 ? null : (doubleOf(sums.quantity(slot)) as number) / counts[slot]));
}

/** Terms of one family on the same column and records. */
function sharingWork(terms: ScopedTerm[]): ScopedTerm[][] {
  const sets: ScopedTerm[][] = [];
  for (const each of terms) {
    const { agg, column } = each.term;
    const set = sets.find(
      ([{ term, scope }]) => scope === each.scope && term.column === column && FAMILIES[term.agg] === FAMILIES[agg],
    );
    if (set) set.push(each);
    else sets.push([each]);
  }
  return sets;
}

async function* rowFigures(groups: Groups, sharing: ScopedTerm[]): Task<Figures[]> {
  const { scope, grouping, workspace } = groups;
  const { data } = scope;
  const terms = sharing.map(({ term }) => term);
  const stored: StoredColumn = data.source(terms[0].column as string);
  const family = FAMILIES[terms[0].agg];
  if (family === "percentile") return yield* percentiles(groups, stored.order as string, terms);
  if (family === "variance") {
    const variance = yield* variances(scope, grouping, data.number(stored.number), workspace.state);
    const root = (square: number | null): number | null => square && Math.sqrt(square);
    return terms.map(({ agg }) => numberFigures(agg === "variance" ? variance : (slot) => root(variance(slot))));
  }
  const ids = data.ids(stored.ids);
  const figures =
    family === "distinct"
      ? countFigures(yield* distinctCounts(groups, ids))
      : await pickedFigures(data, ids.name, yield* modes(groups, ids), workspace.state);
  return terms.map(() => figures);
}
