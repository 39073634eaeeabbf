import { splitGrain } from "../model/calendar.ts";
import { GRAINS, type Grain } from "../model/query.ts";
import type { DatasetView, DimensionView, MeasureView, View } from "../model/view.ts";
import { isCountTerm } from "../model/view.ts";
import { capitalised } from "../words.ts";

/** A dimension as a tile or a filter names it. */
export interface Field extends DimensionView {
  /** With its grain, if it was given one: `day:month`. */
  name: string;
  grain: Grain;
}

/** Looks in one dataset, or in all. */
export function findField(view: View, name: string, dataset?: string): Field | undefined {
  const { key, grain: written } = splitGrain(name);
  const dimension = view.datasets
    .filter((candidate) => dataset === undefined || candidate.key === dataset)
    .flatMap((candidate) => candidate.dimensions)
    .find((candidate) => candidate.key === key);
  const grain = GRAINS.find((known) => known === (written ?? "day"));
  if (!dimension || !grain || (written !== undefined && dimension.kind !== "date")) return undefined;
  return { ...dimension, name, grain };
}

export function fieldOf(view: View, name: string, dataset?: string): Field {
  const field = findField(view, name, dataset);
  if (!field) throw new Error(`The view has no dimension ${name}`);
  return field;
}

export function datasetOf(view: View, key: string): DatasetView {
  const dataset = view.datasets.find((candidate) => candidate.key === key);
  if (!dataset) throw new Error(`The view has no dataset ${key}`);
  return dataset;
}

export function measureOf(view: View, key: string, dataset: string): MeasureView {
  const measure = datasetOf(view, dataset).measures.find((candidate) => candidate.key === key);
  if (!measure) throw new Error(`The view has no measure ${key}`);
  return measure;
}

/** `Month` for `day:month`, where the dimension's own label would mislead. */
export function fieldLabel({ grain, label, key }: Field): string {
  if (grain === "day") return label;
  return /^(day|date|month|week)$/.test(key) ? capitalised(grain) : `${label} (${grain})`;
}

export function isCount({ formula }: MeasureView): boolean {
  return formula.op === "aggregate" && isCountTerm(formula);
}

/** Counts are 0 over no records, where every other measure is null. A level that was not recorded is unknown. */
export function isZeroWhenEmpty(measure: MeasureView): boolean {
  const { formula } = measure;
  return formula.op === "aggregate" && !formula.scope && !formula.stock && isCount(measure);
}
