import type { Extract } from "../compile/extract.ts";
import type { DatasetView, ValueKind } from "../compile/view.ts";
import type { Value } from "../engine/query.ts";
import type { Dataset } from "./dataset.ts";
import { decimalText, numberOrText } from "./decimal.ts";
import { limbsToUnits } from "./manifest.ts";
import { memberValue } from "./members.ts";
import type { Snapshot } from "./snapshot.ts";

export interface RecordColumn {
  name: string;
  kind: ValueKind;
  /** For numbers that measures read: their decimal places, or null for doubles. */
  scale?: number | null;
  values: Value[];
}

/** The result columns whose values a reader can get from an extract's rows. One that is only counted ships as ids. */
export function exposedColumns({ dimensions, columns }: Extract): string[] {
  const read = columns.filter(({ aggregates }) =>
    aggregates.some((agg) => agg !== "count" && agg !== "count_distinct"),
  );
  return [...new Set([...dimensions, ...read].map(({ column }) => column))];
}

async function idValues(data: Dataset, name: string): Promise<Omit<RecordColumn, "name">> {
  const { size, kind, dictionary } = data.ids(name);
  const ids = await data.rowColumn(name);
  if (!dictionary) return { kind: "number", scale: 0, values: Array.from(ids, (id) => (id === size ? null : id + 1)) };
  const members: Value[] = [];
  await data.dictionary(name).forEach((text) => void members.push(memberValue(text, kind)));
  return { kind, values: Array.from(ids, (id) => members[id] ?? null) };
}

async function numberValues(data: Dataset, name: string): Promise<Omit<RecordColumn, "name">> {
  const { limbs: names, scale } = data.number(name);
  const limbs = await Promise.all(names.map((limb) => data.rowColumn(limb)));
  const values = Array.from(limbs[0], (lowest, row) => {
    if (Number.isNaN(lowest)) return null;
    return scale === null ? lowest : numberOrText(decimalText({ units: limbsToUnits(limbs, row), scale }));
  });
  return { kind: "number", scale, values };
}

/** A dataset's records, whole and by column. For tables of an island's size. */
export async function readRecords(view: DatasetView, snapshot: Snapshot): Promise<RecordColumn[]> {
  if (!view.exposesRecords || view.tables.rows === undefined) throw new Error(`${view.key} shows no records`);
  const data = snapshot.dataset(view.tables.rows);
  const columns: RecordColumn[] = [];
  for (const { key } of view.dimensions) columns.push({ name: key, ...(await idValues(data, key)) });
  for (const { column, ids, number, presence } of data.manifest.sources) {
    if (ids === column.toLowerCase()) continue;
    const read = number && !presence ? await numberValues(data, number) : ids && (await idValues(data, ids));
    const isTaken = columns.some(({ name }) => name.toLowerCase() === column.toLowerCase());
    if (read) columns.push({ name: isTaken ? `${column}_value` : column, ...read });
  }
  return columns;
}
