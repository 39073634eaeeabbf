import type { DatasetSpec } from "../../spec/dataset-schema.ts";
import { quote } from "../../suggest.ts";
import { inWords, isAdditive } from "../composable.ts";
import type { Delivery } from "../delivery.ts";
import type { Findings } from "../findings.ts";
import type { Reading } from "../reading/reading.ts";
import { checkDeclaredCells, HOW_TO_BOUND, unboundedDimensions } from "./lattice-bounds.ts";
import type { Gap } from "./lattice-gaps.ts";
import type { Mode } from "./shipping.ts";

export interface ModeChoice {
  mode: Mode;
  reason: string;
}

/** What the choice rests on, besides the spec. */
export interface ModeFacts {
  /** Undefined where the statement failed, or was not run. */
  reading?: Reading;
  gaps: Gap[];
}

/** A measure that can't be added up from parts. */
interface NonAdditive {
  key: string;
  what: string;
}

export const SHOWS_RECORDS = "which puts the records in the file for every reader to see";

/** Never `rows` or `hybrid` unless the author says so, since they show records to readers. */
export function chooseMode(spec: DatasetSpec, delivery: Delivery, facts: ModeFacts, here: Findings): ModeChoice {
  if (delivery === "served") return { mode: "resolved", reason: "a warehouse dataset is served from Parquet" };
  const { mode } = spec;
  if (mode === undefined || mode === "resolved") return pickMode(spec, facts, here);
  if (mode === "cube") checkCube(spec, here);
  if (mode === "lattice" || mode === "hybrid") checkDeclaredCells(spec, here);
  if (mode === "lattice") adviseOfGaps(facts.gaps, here.at("mode"));
  if (mode === "cube" || mode === "lattice") {
    if (facts.reading?.traced === false) here.at("mode").refuse("needs_rows", untraced(`a ${mode}`));
  } else if (cubeWouldDo(spec, facts)) {
    const cause = `Every measure is additive, so a cube is exact under every filter, multi-select and ranges too, and ${mode} adds no figure.`;
    here.at("mode").advise("cube_suffices", `${cause} Remove "mode", unless readers are meant to get the records.`);
  }
  const offloaded = spec.data === "parquet" ? ", and served from Parquet" : "";
  return { mode, reason: `declared in the spec${offloaded}` };
}

function pickMode(spec: DatasetSpec, { reading, gaps }: ModeFacts, here: Findings): ModeChoice {
  if (reading?.traced === false) {
    here.refuse("needs_rows", untraced("a cube or a lattice"));
    return { mode: "rows", reason: "its statement could not be traced" };
  }
  const [measure] = [...declaredNonAdditive(spec), ...reaggregated(spec, reading)];
  if (reading?.authorsCube) {
    checkDeclaredCells(spec, here);
    adviseOfGaps(gaps, here);
    return { mode: "lattice", reason: "its statement is a GROUP BY CUBE over the dimensions" };
  }
  if (!measure) return { mode: "cube", reason: "every measure is additive" };

  const unbounded = unboundedDimensions(spec).map(quote);
  const cause = `${quote(measure.key)} is ${measure.what}, which a cube can't add up`;
  if (unbounded.length > 0) {
    const [has, each] = unbounded.length === 1 ? ["has", "it"] : ["have", "each"];
    here.refuse(
      "needs_rows",
      `${cause}, and a lattice needs a bound on every dimension: ${unbounded.join(", ")} ${has} none. ` +
        `Give ${each} ${HOW_TO_BOUND}, or say "mode: rows", ${SHOWS_RECORDS}.`,
    );
  } else if (!checkDeclaredCells(spec, here)) {
    const remedy = `Make it smaller, or say "mode: rows", ${SHOWS_RECORDS}.`;
    here.at("dimensions").refuse("needs_rows", `${cause}, and the lattice is too large. ${remedy}`);
  } else {
    for (const gap of gaps) here.refuse("needs_hybrid", needsHybrid(gap));
  }
  return { mode: "lattice", reason: `${measure.what} over low-cardinality dimensions` };
}

function declaredNonAdditive({ measures }: DatasetSpec): NonAdditive[] {
  return Object.entries(measures).flatMap(([key, { agg }]) =>
    agg && !isAdditive(agg) ? [{ key, what: inWords(agg) }] : [],
  );
}

/** The author means to aggregate these again, which a cube never allows. */
function reaggregated({ measures }: DatasetSpec, reading: ModeFacts["reading"]): NonAdditive[] {
  return Object.entries(measures).flatMap(([key, { agg, allow, column = key }]) => {
    if (!agg || !reading) return [];
    const uncombined = reading.partColumns.filter(({ combinedBy }) => !combinedBy.includes(agg));
    const read = [...reading.nonAdditiveColumns, ...uncombined].find(
      (each) => each.column.toLowerCase() === column.toLowerCase(),
    );
    return read && allow?.includes("reaggregate") ? [{ key, what: `an aggregate of ${read.construct}` }] : [];
  });
}

function checkCube(spec: DatasetSpec, here: Findings): void {
  for (const { key, what } of declaredNonAdditive(spec)) {
    const cause = `${quote(key)} is ${what} (${spec.measures[key].agg}), and a cube adds up its parts, which would give a wrong figure.`;
    here.at("measures", key, "agg").refuse("non_additive", `${cause} Remove "mode", or use lattice, hybrid or rows.`);
  }
}

function cubeWouldDo(spec: DatasetSpec, { reading }: ModeFacts): boolean {
  if (!reading?.traced || reading.nonAdditiveColumns.length > 0 || spec.data === "parquet") return false;
  return declaredNonAdditive(spec).length === 0 && reaggregated(spec, reading).length === 0;
}

function untraced(wanted: string): string {
  return (
    `Islet could not trace this statement's columns, so it can't vouch for ${wanted}. ` +
    `Simplify the statement, or say "mode: rows", ${SHOWS_RECORDS}.`
  );
}

function needsHybrid({ cause, remedy }: Gap): string {
  return (
    `${cause}, so no cell of a lattice has the figure. Say "mode: hybrid", ${SHOWS_RECORDS}; or ${remedy}; ` +
    'or say "mode: lattice" to show "-" there.'
  );
}

function adviseOfGaps(gaps: Gap[], here: Findings): void {
  for (const { cause, remedy } of gaps) {
    here.advise("lattice_gap", `${cause}, so readers see "-" there. For a figure, use hybrid, or ${remedy}.`);
  }
}
