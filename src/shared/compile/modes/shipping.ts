import type { ColumnType } from "../../model/column-type.ts";
import type { Extract, ExtractColumn, Rollup } from "../../model/extract.ts";
import {
  type Aggregate,
  type AggregateTerm,
  COUNTS,
  type DatasetView,
  flagOf,
  isCountTerm,
  KEEP_TYPE,
  mapTerms,
} from "../../model/view.ts";
import { COMBINED_BY } from "../composable.ts";

export type Mode = "resolved" | "cube" | "lattice" | "hybrid" | "rows";

/** A dataset as its records would answer it. */
interface Records {
  view: DatasetView;
  extract: Extract;
}

export interface ShipOptions {
  inFile: boolean;
  /** The statement is a `GROUP BY CUBE` already. These are its flag columns, by dimension. */
  authorsCube?: { flags: Record<string, string> };
}

function withTerms(view: DatasetView, change: (term: AggregateTerm) => AggregateTerm): DatasetView {
  return {
    ...view,
    measures: view.measures.map((measure) => ({ ...measure, formula: mapTerms(measure.formula, change) })),
  };
}

/** A figure that doesn't combine is read from its one cell, which `max` does. */
function storedAs(column: string, type: ColumnType, agg: Aggregate): ExtractColumn {
  return { column, type, aggregates: [COMBINED_BY[agg] ?? "max"] };
}

/** The measures that are one aggregate. Ratios and formulas hold only copies of these. */
function aggregatesOf({ measures }: DatasetView): { key: string; term: AggregateTerm }[] {
  return measures.flatMap(({ key, formula }) => (formula.op === "aggregate" ? [{ key, term: formula }] : []));
}

/** Has the source work out each aggregate. A value is named after its first measure, so no id column's name ships. */
function rollUp(
  { view, extract }: Records,
  lattice: boolean,
): { extract: Extract; nameOf(term: AggregateTerm): string } {
  const values = new Map<string, Rollup["values"][number]>();
  const keyOf = ({ agg, column, percentile }: AggregateTerm): string => JSON.stringify([agg, column, percentile]);
  for (const { key, term } of aggregatesOf(view)) {
    if (values.has(keyOf(term))) continue;
    const read = extract.columns.find(({ column }) => column === term.column);
    const of = read && { column: read.column, type: read.type };
    values.set(keyOf(term), { name: key, agg: term.agg, percentile: term.percentile, of });
  }
  const columns = [...values.values()].map(({ name, agg, of }) => {
    const type = COUNTS.includes(agg) ? "decimal" : KEEP_TYPE.includes(agg) && of ? of.type : "double";
    return storedAs(name, type, agg);
  });
  return {
    extract: { ...extract, columns, rollup: { lattice, values: [...values.values()] }, cellsOnly: true },
    nameOf: (term) => values.get(keyOf(term))?.name ?? "",
  };
}

function ownLattice({ view, extract }: Records, flags: Record<string, string>): Extract {
  const flagged = Object.entries(flags).map(([key, column]) => ({
    key: flagOf(key),
    column,
    type: "decimal" as const,
    date: false,
  }));
  const terms = aggregatesOf(view).map(({ term }) => term);
  const measured = extract.columns.filter(({ aggregates }) => aggregates.length > 0);
  const columns = measured.map(({ column, type }) => {
    const read = terms
      .filter((term) => term.column === column)
      .flatMap(({ agg }) => storedAs(column, type, agg).aggregates);
    return { column, type, aggregates: [...new Set(read)].sort() };
  });
  return { ...extract, dimensions: [...extract.dimensions, ...flagged], columns, cellsOnly: true };
}

/** Which tables a mode ships, and how each aggregate reads them. Nothing after this knows a mode's name. */
export function ship(
  mode: Mode,
  records: Records,
  { inFile, authorsCube }: ShipOptions,
): { view: DatasetView; extracts: Extract[] } {
  const { key } = records.view;
  const view: DatasetView = {
    ...records.view,
    inFile,
    exposesRecords: mode === "rows" || mode === "hybrid",
    tables: { rows: key },
  };
  const extract: Extract = { ...records.extract, table: key, inFile };
  if (mode === "resolved" || mode === "rows") return { view, extracts: [extract] };

  if (mode === "cube") {
    const cube = rollUp({ view, extract }, false);
    const read = (term: AggregateTerm): AggregateTerm => ({
      ...term,
      column: cube.nameOf(term),
      ...(term.agg === "count" && { agg: "sum", addsCounts: true, declared: "count" }),
    });
    return { view: withTerms(view, read), extracts: [cube.extract] };
  }

  const lattice = authorsCube
    ? {
        extract: ownLattice({ view, extract }, authorsCube.flags),
        nameOf: (term: AggregateTerm): string => term.column ?? "",
      }
    : rollUp({ view, extract }, true);
  const table = `${key}.lattice`;
  const withCells = withTerms(view, (term) => ({
    ...term,
    column: mode === "hybrid" ? term.column : undefined,
    cell: { column: lattice.nameOf(term), combine: COMBINED_BY[term.agg], counts: isCountTerm(term) },
  }));
  const cells = { ...lattice.extract, table };
  if (mode === "lattice") return { view: { ...withCells, tables: { lattice: table } }, extracts: [cells] };
  return {
    view: { ...withCells, tables: { rows: key, lattice: table } },
    extracts: [cells, { ...extract, checks: undefined, joins: undefined }],
  };
}
