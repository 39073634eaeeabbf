import type { StatementFacts } from "../lineage/facts.ts";
import type { Extract, ExtractColumn, ExtractDimension } from "../model/extract.ts";
import type { DatasetView, MeasureView, View } from "../model/view.ts";
import type { DatasetSpec } from "../spec/dataset-schema.ts";
import { quote } from "../suggest.ts";
import { type CompiledAggregate, compileAggregate } from "./aggregates.ts";
import { checkCents } from "./cents.ts";
import { type Column, type Columns, checkComparison, findColumn } from "./columns.ts";
import { formulaWriter } from "./derived.ts";
import { type CompiledDimension, compileDimension } from "./dimensions.ts";
import type { Findings } from "./findings.ts";
import { humanise } from "./labels.ts";
import type { Scope } from "./scope.ts";
import { stockOf } from "./stocks.ts";
import { compileUnit } from "./units.ts";

/** A dataset as its records would answer it, whatever its mode turns out to be. */
export interface CompiledDataset {
  spec: DatasetSpec;
  statement: StatementFacts | undefined;
  view: DatasetView;
  extract: Extract;
  scope: Scope;
  /** The measures that have `agg`, by key. */
  aggregates: Map<string, CompiledAggregate>;
}

interface Setting extends Pick<View, "timezone" | "weekStart"> {
  columns: Columns;
  statement: StatementFacts | undefined;
}

function extractDimensions(
  dimensions: CompiledDimension[],
  aggregates: CompiledAggregate[],
  rowFilter: string[],
): ExtractDimension[] {
  const assumed = aggregates.flatMap(({ term: { stock } }) => (stock?.assumed ? [stock.period] : []));
  const all = dimensions.flatMap(({ extract }): ExtractDimension | [] => {
    if (!extract) return [];
    return assumed.includes(extract.key) && extract.type !== "date" ? { ...extract, assumedPeriod: true } : extract;
  });
  // Elsewhere a new `row_filter` needs no new data.
  if (!all.some(({ assumedPeriod }) => assumedPeriod)) return all;
  return all.map((each) => (rowFilter.includes(each.key) ? { ...each, divides: true } : each));
}

/** Sorted, so that renaming or reordering measures leaves the extract, and with it the data, as it is. */
function extractColumns(aggregates: Iterable<CompiledAggregate>, details: Column[]): ExtractColumn[] {
  const columns = new Map<string, ExtractColumn>();
  for (const { column, term } of aggregates) {
    if (!column) continue;
    const taken = new Set(columns.get(column.name)?.aggregates).add(term.agg);
    columns.set(column.name, { column: column.name, type: column.type, aggregates: [...taken].sort() });
  }
  for (const [detail, { name, type }] of details.entries()) {
    columns.set(name, { column: name, type, aggregates: [], detail, ...columns.get(name) });
  }
  return [...columns.values()].sort((a, b) => (a.column < b.column ? -1 : 1));
}

export function compileDataset(
  key: string,
  spec: DatasetSpec,
  { columns, statement, timezone, weekStart }: Setting,
  here: Findings,
): CompiledDataset {
  const dimensions = Object.entries(spec.dimensions).map(([name, dimension]) =>
    compileDimension(name, dimension, columns, here.at("dimensions", name)),
  );
  const measureSpecs = Object.entries(spec.measures);
  const scope: Scope = {
    key,
    weekStart,
    dimensions: new Map(dimensions.map(({ view, declared }) => [view.key, declared])),
    measures: new Map(),
  };

  const aggregates = new Map<string, CompiledAggregate>();
  for (const [name, measure] of measureSpecs) {
    const atMeasure = here.at("measures", name);
    if (scope.dimensions.has(name)) {
      const remedy = 'Rename the measure, and name its column with "column".';
      atMeasure.refuse("schema", `${quote(name)} is both a dimension and a measure. ${remedy}`);
    }
    const { agg } = measure;
    const aggregate = agg && compileAggregate(name, { ...measure, agg }, { columns, scope, statement }, atMeasure);
    const stock = aggregate && stockOf(name, measure, dimensions, atMeasure);
    if (stock) aggregate.term.stock = stock;
    if (aggregate?.column) checkComparison(aggregate.column, aggregate.term.agg, atMeasure);
    if (aggregate) aggregates.set(name, aggregate);
    scope.measures.set(name, { label: measure.label ?? humanise(name), kind: aggregate ? aggregate.kind : "number" });
  }

  const terms = new Map(Array.from(aggregates, ([name, { term }]) => [name, term]));
  const formulaOf = formulaWriter(spec.measures, terms, scope, here.at("measures"));
  const measures = Array.from(scope.measures, ([name, { label, kind }]): MeasureView => {
    const { unit } = spec.measures[name];
    return {
      key: name,
      label,
      kind: kind ?? "number",
      unit: unit && compileUnit(unit, kind, here.at("measures", name, "unit")),
      formula: formulaOf(name),
    };
  });
  checkCents(measures, here.at("measures"));

  // A dimension is in the rows already.
  const details = (spec.detail ?? [])
    .flatMap((name, index) => findColumn(columns, name, here.at("detail", index)) ?? [])
    .filter(({ name }) => !dimensions.some(({ extract }) => extract?.column === name));

  return {
    spec,
    statement,
    view: {
      key,
      dimensions: dimensions.map(({ view }) => view),
      measures,
      tables: { rows: key },
      inFile: false,
      exposesRecords: false,
    },
    extract: {
      dataset: key,
      table: key,
      inFile: false,
      sql: spec.sql,
      timezone,
      dimensions: extractDimensions(dimensions, [...aggregates.values()], [spec.row_filter ?? []].flat()),
      columns: extractColumns(aggregates.values(), details),
    },
    scope,
    aggregates,
  };
}
