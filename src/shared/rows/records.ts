import { ScanQueue } from "../engine/scan-queue.ts";
import type { Value } from "../model/query.ts";
import type { DatasetView, ValueKind } from "../model/view.ts";
import type { Snapshot } from "../snapshot/snapshot.ts";
import { Batch } from "./batch.ts";
import { storedColumns } from "./columns.ts";

export interface RecordColumn {
  name: string;
  kind: ValueKind;
  /** For numbers that are no dimension: their decimal places, or null for doubles. */
  scale?: number | null;
  /** It is only counted, so it holds ids, which could pass for the source's own numbers. */
  standsIn?: boolean;
  values: Value[];
}

/** A dataset's records, whole and by column. For tables of an island's size. */
export async function readRecords(view: DatasetView, snapshot: Snapshot): Promise<RecordColumn[]> {
  if (!view.exposesRecords || view.tables.rows === undefined) throw new Error(`${view.key} shows no records`);
  const data = snapshot.dataset(view.tables.rows);
  const columns = storedColumns(view, data);
  const positions = Int32Array.from({ length: data.manifest.rows }, (_, row) => row);
  return new ScanQueue({ bytes: 2 ** 30 }).runAtOnce(async (lease) => {
    const batch = new Batch(data, columns, positions.length, lease);
    await batch.gather(positions);
    const values = await batch.values();
    return columns.map(({ name, kind, scale, stored }, column) => ({
      name,
      kind,
      ...(stored === "standIns" ? { scale: 0, standsIn: true } : { scale }),
      values: Array.from(positions, (row) => values[column](row)),
    }));
  });
}
