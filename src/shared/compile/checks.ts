import type { AgeCheck, Check } from "../model/check.ts";
import { type DatasetView, type MeasureView, termsOf } from "../model/view.ts";
import type { DatasetSpec } from "../spec/dataset-schema.ts";
import { quote, suggest } from "../suggest.ts";
import type { Findings } from "./findings.ts";

type CheckSpec = NonNullable<DatasetSpec["checks"]>[number];

function find<Item extends { key: string }>(
  items: Item[],
  noun: string,
  key: string,
  here: Findings,
): Item | undefined {
  const keys = items.map((item) => item.key);
  const message = (): string => `The dataset has no ${noun} ${quote(key)}. ${suggest(key, keys)}`;
  return items[keys.indexOf(key)] ?? here.refuse("reference", message());
}

/** The order of a period's `domains` decides which one is the latest. */
function definitionOf({ formula }: MeasureView, { dimensions }: DatasetView): string {
  const periods = new Set(termsOf(formula).map(({ stock }) => stock?.period));
  return JSON.stringify([formula, dimensions.filter(({ key }) => periods.has(key)).map(({ domains }) => domains)]);
}

function measureChecks(spec: CheckSpec, subject: string, index: number, view: DatasetView, here: Findings): Check[] {
  const measure = find(view.measures, "measure", subject, here.at("measure"));
  if (!measure) return [];
  const shared = { index, subject, definition: definitionOf(measure, view) };
  const { equals_sql: sql, tolerance = 0, min, max } = spec;
  const checks: Check[] = sql === undefined ? [] : [{ ...shared, kind: "equals_sql", sql, tolerance }];
  for (const kind of ["min", "max", "max_change"] as const) {
    const limit = spec[kind];
    if (limit !== undefined) checks.push({ ...shared, kind, limit });
  }

  if (measure.kind !== "number") {
    const cause = `A check needs numbers, and ${quote(subject)} gives ${measure.kind} values.`;
    here.at("measure").refuse("reference", `${cause} For freshness, check a date dimension with "max_age".`);
  } else if (checks.length === 0) {
    here.refuse("schema", 'This checks nothing. Add "equals_sql", "min", "max" or "max_change".');
  } else if (min !== undefined && max !== undefined && min > max) {
    here.at("min").refuse("schema", `No value can pass: the min of ${min} is above the max of ${max}.`);
  }
  return checks;
}

function ageChecks(age: string, subject: string, index: number, view: DatasetView, here: Findings): Check[] {
  const dimension = find(view.dimensions, "dimension", subject, here.at("dimension"));
  if (dimension && dimension.kind !== "date") {
    const message = `"max_age" needs dates, and ${quote(subject)} has none. Name a dimension with "type: date".`;
    here.at("dimension").refuse("reference", message);
  }
  const [count, unit] = age.replace(/s$/, "").split(" ");
  return [{ index, subject, kind: "max_age", count: Number(count), unit: unit as AgeCheck["unit"] }];
}

/** `here` is the dataset. */
export function compileChecks(spec: DatasetSpec, view: DatasetView, here: Findings): Check[] {
  return (spec.checks ?? []).flatMap((check, index) => {
    const { measure, dimension, max_age: age } = check;
    const atCheck = here.at("checks", index);
    if (measure !== undefined) return measureChecks(check, measure, index, view, atCheck);
    return dimension !== undefined && age !== undefined ? ageChecks(age, dimension, index, view, atCheck) : [];
  });
}
