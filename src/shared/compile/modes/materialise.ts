import { type JoinMeasure, planJoins } from "../../joins/plan.ts";
import type { Extract } from "../../model/extract.ts";
import type { DatasetView, View } from "../../model/view.ts";
import { whyNotRolledUp } from "../../snapshot/writer/grouping.ts";
import type { Dialect } from "../../sources/dialect.ts";
import { compileChecks } from "../checks.ts";
import type { CompiledDataset } from "../dataset.ts";
import type { Delivery } from "../delivery.ts";
import type { Findings } from "../findings.ts";
import { checkReading, readingOf } from "../reading/reading.ts";
import { chooseMode, type ModeChoice, SHOWS_RECORDS } from "./choose.ts";
import { latticeGaps } from "./lattice-gaps.ts";
import { ship } from "./shipping.ts";

export interface Materialised extends ModeChoice {
  view: DatasetView;
  extracts: Extract[];
}

/** Chooses a dataset's mode, holds its statement to that mode's rules, and gives the tables that it ships. */
export function materialise(
  records: CompiledDataset,
  page: View,
  { delivery = "served", dialect }: { delivery?: Delivery; dialect?: Dialect },
  here: Findings,
): Materialised {
  const { spec, statement, aggregates, view } = records;
  const dimensionColumns = Object.fromEntries(records.extract.dimensions.map(({ key, column }) => [key, column]));
  const reading = statement && readingOf(statement, dimensionColumns);
  const choice = chooseMode(spec, delivery, { reading, gaps: latticeGaps(view, page) }, here);
  if (statement) checkReading(choice.mode, spec, statement, aggregates, dimensionColumns, here);

  const checks = compileChecks(spec, view, here);
  const joins = statement && dialect && planJoins(view.key, statement, joinMeasures(records), dialect);
  const extract: Extract = { ...records.extract, ...(checks.length > 0 && { checks }), ...(joins && { joins }) };
  const inFile = choice.mode !== "resolved" && spec.data !== "parquet";
  const shipped = ship(choice.mode, { view, extract }, { inFile, authorsCube: reading?.authorsCube });
  if (dialect) checkRollups(shipped.extracts, dialect, here);
  return { ...choice, ...shipped };
}

function checkRollups(extracts: Extract[], dialect: Dialect, here: Findings): void {
  for (const value of extracts.flatMap(({ rollup }) => (rollup?.lattice ? rollup.values : []))) {
    const cause = whyNotRolledUp(value, dialect);
    const remedy = `Say "mode: rows", ${SHOWS_RECORDS}, or use a served connection.`;
    if (cause) here.at("measures", value.name, "agg").refuse("needs_rows", `${cause} ${remedy}`);
  }
}

function joinMeasures({ spec, aggregates }: CompiledDataset): JoinMeasure[] {
  return Array.from(aggregates, ([key, { term }]) => ({
    key,
    agg: term.agg,
    column: term.column,
    allowsFanOut: spec.measures[key].allow?.includes("fan_out") ?? false,
  }));
}
