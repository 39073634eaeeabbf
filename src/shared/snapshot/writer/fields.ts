import type { ColumnType } from "../../model/column-type.ts";
import { KIND_OF } from "../../model/column-type.ts";
import type { Extract, ExtractColumn } from "../../model/extract.ts";
import type { Aggregate, ValueKind } from "../../model/view.ts";
import { type Refusal, refusal } from "../../problems.ts";
import type { DatasetManifest, StoredColumn } from "../manifest.ts";
import type { Summary } from "../summaries.ts";

interface FieldBase {
  name: string;
  column: string;
  /** The column that messages name. */
  origin: string;
  type: ColumnType;
  /** What the cell table keeps of it. */
  summaries: Summary[];
}

export interface IdField extends FieldBase {
  stored: "ids";
  kind: ValueKind;
  dimension: boolean;
  /** Read as the day on which the value falls. */
  day: boolean;
  hasDictionary: boolean;
  numberedBySource: boolean;
}

export interface NumberField extends FieldBase {
  stored: "number";
  /** Only whether the value is NULL matters, so the source sends 1 for the rest. */
  presence: boolean;
  /** Extremes or percentiles read it, which is exact only while it fits a double. */
  ordered: boolean;
}

/** One column of the statement that is sent to the source. */
export type Field = IdField | NumberField;

export interface FieldPlan {
  fields: Field[];
  sources: StoredColumn[];
  /** The source sorts by it, so that a date filter skips whole segments. */
  mainDate?: IdField;
  cellsOnly: boolean;
}

/** What only the data can tell, by result column. */
export interface Findings {
  manyValues: Set<string>;
  wide: Set<string>;
}

/** The data needs another plan, so the statement has to be read again. */
export class Replan extends Error {
  constructor(
    readonly finding: keyof Findings,
    readonly column: string,
  ) {
    super(`${column}: ${finding}`);
  }
}

export function findingsOf(previous: DatasetManifest | undefined, extract: Extract): Findings {
  const findings: Findings = {
    manyValues: new Set(),
    wide: new Set(previous?.sources.filter((source) => source.wide).map((source) => source.column)),
  };
  for (const field of planFields(extract, findings).fields) {
    if (previous?.ids.some((ids) => ids.name === field.name && ids.numberedBySource))
      findings.manyValues.add(field.column);
  }
  return findings;
}

export function badValue(field: Field, text: string, why: string): Refusal {
  const shown = JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text);
  return refusal(422, "bad_value", `The column "${field.origin}" holds ${shown}, ${why}`);
}

export function notFinite(field: Field, text: string): Refusal {
  return badValue(field, text, "which is not a finite number. Turn it into NULL, or leave those rows out.");
}

export function planFields(extract: Extract, findings: Findings): FieldPlan {
  const idField = (name: string, column: string, type: ColumnType, origin: string): IdField => ({
    origin,
    stored: "ids",
    name,
    column,
    type,
    summaries: [],
    kind: KIND_OF[type],
    dimension: false,
    day: false,
    hasDictionary: false,
    numberedBySource: findings.manyValues.has(column),
  });
  const dimensions = extract.dimensions.map(({ key, column, type, date, origin = column }): IdField => {
    const day = date && type !== "date";
    return {
      ...idField(key, column, type, origin),
      dimension: true,
      day,
      hasDictionary: true,
      ...(day && { kind: "date" }),
    };
  });
  const fields: Field[] = [...dimensions];

  function store({ column, type, aggregates, detail, origin = column }: ExtractColumn): StoredColumn {
    const takes = (...wanted: Aggregate[]): boolean => wanted.some((aggregate) => aggregates.includes(aggregate));
    const wide = findings.wide.has(column);
    const needsOrder = takes("min", "max", "median", "percentile_cont", "percentile_disc");
    const orderedAsNumber = needsOrder && KIND_OF[type] === "number" && !wide;
    const orderedAsIds = needsOrder && !orderedAsNumber;
    const listedAsNumber = detail !== undefined && KIND_OF[type] === "number";
    const listedAsIds = detail !== undefined && !listedAsNumber;
    const needsValues = listedAsNumber || orderedAsNumber || takes("sum", "avg", "stddev", "variance");
    const needsMembers = listedAsIds || orderedAsIds || takes("mode");

    let ids: IdField | undefined;
    if (needsMembers || takes("count_distinct")) {
      ids = dimensions.find((dimension) => dimension.column === column && !dimension.day);
      if (!ids) {
        ids = { ...idField(`id:${column}`, column, type, origin), hasDictionary: needsMembers };
        fields.push(ids);
      }
    }
    let number: NumberField | undefined;
    if (needsValues || takes("count")) {
      number = {
        stored: "number",
        name: `value:${column}`,
        origin,
        column,
        type: needsValues ? type : "decimal",
        summaries: takes("sum", "avg") ? ["count", "sum"] : ["count"],
        presence: !needsValues,
        ordered: orderedAsNumber,
      };
      fields.push(number);
    }
    const order = orderedAsNumber ? number : orderedAsIds ? ids : undefined;
    order?.summaries.push(...(["min", "max"] as const).filter((extreme) => takes(extreme)));
    return { column, ids: ids?.name, number: number?.name, order: order?.name, wide, presence: !needsValues, detail };
  }

  const sources = extract.columns.map(store);
  return {
    fields,
    sources,
    cellsOnly: extract.cellsOnly ?? false,
    mainDate: dimensions.find((dimension) => dimension.kind === "date"),
  };
}

/** The fields whose members the source sends after the rows, in the order in which it sends them. */
export function dictionariesFromSource(fields: Field[]): IdField[] {
  return fields.filter(
    (field): field is IdField => field.stored === "ids" && field.numberedBySource && field.hasDictionary,
  );
}
