import { tooManyCells } from "../../island/ceilings.ts";
import type { DatasetSpec, DimensionSpec } from "../../spec/dataset-schema.ts";
import { quote } from "../../suggest.ts";
import type { Findings } from "../findings.ts";

export const HOW_TO_BOUND = '"domains" (its members) or, for a date, "buckets" (how many dates it holds at most)';

function boundOf({ domains, buckets }: DimensionSpec): number | undefined {
  return domains?.length ?? buckets;
}

export function unboundedDimensions({ dimensions }: DatasetSpec): string[] {
  return Object.keys(dimensions).filter((key) => boundOf(dimensions[key]) === undefined);
}

/** Holds a lattice to its ceiling by the spec alone, and says whether it fits. */
export function checkDeclaredCells(spec: DatasetSpec, here: Findings): boolean {
  const unbounded = unboundedDimensions(spec);
  for (const key of unbounded) {
    const cause = `A lattice has a cell for each filter state, so ${quote(key)} needs a bound.`;
    here.at("dimensions", key).refuse("lattice_cells", `${cause} Give it ${HOW_TO_BOUND}, or say "mode: rows".`);
  }
  if (unbounded.length > 0) return false;
  const excess = tooManyCells(Object.entries(spec.dimensions).map(([key, each]) => [key, boundOf(each) ?? 0]));
  if (excess) here.at("dimensions").refuse("lattice_cells", `The lattice would have ${excess}`);
  return !excess;
}
