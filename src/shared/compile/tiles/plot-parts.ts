import type { TileSpec } from "../../spec/tile-schema.ts";
import { quote } from "../../suggest.ts";
import { inWords } from "../composable.ts";
import type { Findings } from "../findings.ts";
import { type DimensionUse, findDimension, findNumber, type Scope } from "../scope.ts";
import { clashingDataset } from "./parts.ts";

/** Dates are narrowed by ranges, so a click on one filters only where the author asks. */
export function filtersOnClick(dimension: DimensionUse | undefined, scopes: Scope[]): boolean {
  return dimension !== undefined && dimension.kind !== "date" && !clashingDataset(dimension, scopes);
}

export function findSeries(
  scope: Scope,
  name: string,
  x: DimensionUse | undefined,
  here: Findings,
): DimensionUse | undefined {
  const series = findDimension(scope, name, here);
  if (x && x.key === series?.key) {
    here.refuse("reference", `${quote(x.key)} is already the x axis. Split by another dimension.`);
  }
  return series;
}

/** The measures that the keys of a tile name, which must be numbers and must differ. */
export function findNumbers(scope: Scope, named: Record<string, string>, user: string, here: Findings): string[] {
  const measures = Object.values(named);
  for (const [index, [key, measure]] of Object.entries(named).entries()) {
    if (measures.indexOf(measure) === index) findNumber(scope, measure, user, here.at(key));
    else here.at(key).refuse("schema", `${quote(measure)} is named twice. Name another measure here.`);
  }
  return measures;
}

/** Refuses a measure whose figures for the members of `parts` don't add up to its total. `here` is the tile. */
export function checkWhole(
  { type, measure }: TileSpec & { measure: string },
  scope: Scope,
  parts: DimensionUse | undefined,
  here: Findings,
): void {
  const user = type === "stacked" ? "A stacked chart" : `A ${type}`;
  const declared = findNumber(scope, measure, user, here.at("measure"));
  if (!declared) return;
  const { term } = declared;
  const refuse = (cause: string, remedy: string): undefined =>
    here
      .at("measure")
      .refuse("non_additive", `${user} shows parts of a whole, and ${quote(measure)} ${cause}. ${remedy}`);
  if (!term || (term.agg !== "sum" && term.agg !== "count")) {
    const what = term ? inWords(term.agg) : "a ratio or formula";
    refuse(`is ${what}, whose parts don't make one`, 'Use a sum or a count, or a "chart" of bars.');
  } else if (parts && term.stock?.period === parts.key) {
    refuse(
      `is a stock, which doesn't add up across ${quote(parts.key)}`,
      'Split it by another dimension, or use a "chart".',
    );
  }
}
