import type { ValueKind } from "../model/view.ts";
import { utf8 } from "../parquet/page.ts";
import type { Table } from "../parquet/table.ts";
import type { Files } from "./store.ts";

export const SNAPSHOT_FORMAT = 1;
export const MANIFEST_FILE = "manifest.json";

/** An exact number is split into limbs of this many digits. 18,000,000 of them add up exactly in a double. */
export const LIMB_DIGITS = 8;
export const LIMB_BASE = 1e8;

export interface Manifest {
  format: number;
  datasets: DatasetManifest[];
}

export interface DatasetManifest {
  dataset: string;
  table: string;
  inFile: boolean;
  rows: number;
  bytes: number;
  /** The statement has more rows than these. */
  sampled: boolean;
  /** The assumed periods of stocks in which a day holds several instants. */
  severalInstants: string[];
  /** Those of them in which each member of the `row_filter` has only one a day. */
  oneInstantEach?: string[];
  /** A dimension's has the dimension's key as its name. */
  ids: IdColumn[];
  numbers: NumberColumn[];
  /** How each result column that measures read is stored. */
  sources: StoredColumn[];
  /** The dimensions that are constant within a cell. */
  cellDimensions: string[];
  segments: Segment[];
  /** Absent where the rows are aggregates, which the cells hold whole. */
  rowTable?: Table;
  cellTable: Table;
}

/** Values numbered from 0. NULL is `size`. */
export interface IdColumn {
  name: string;
  kind: ValueKind;
  size: number;
  hasNull: boolean;
  /** The values by id, ascending. A column that is only counted has none, and its ids have no order. */
  dictionary?: Table;
  /** Of those values' text. The dictionary may be far smaller, as it leaves out the starts that they share. */
  textBytes?: number;
  numberedBySource: boolean;
}

export interface NumberColumn {
  name: string;
  /** Its columns in the row table, least significant first. A double has one. */
  limbs: string[];
  /** Stored values are the real ones times `10 ** scale`. Null for doubles. */
  scale: number | null;
  hasNull: boolean;
  /** The least and greatest stored values, if it has one limb or is sorted by. */
  range: [number, number];
  /** Where nearly all of them lie, by a sample. It only steers the search for a percentile. */
  bulk: [number, number];
}

export interface StoredColumn {
  column: string;
  /** The name of its IdColumn, for distinct counts and modes. */
  ids?: string;
  /** The name of its NumberColumn, for counts, sums and deviations. */
  number?: string;
  /** Whichever of the two sorts exactly as the values do, for extremes and percentiles. */
  order?: string;
  /** It has more digits than a double holds. */
  wide: boolean;
  /** Its NumberColumn says only whether it is NULL. */
  presence: boolean;
  /** Its place among the columns that the author lists for drill-through. */
  detail?: number;
}

/** One row group of the row table. Its rows are sorted by the cell dimensions, and its cells stand together. */
export interface Segment {
  rows: number;
  cells: number;
  /** The least and greatest id of each IdColumn. */
  ranges: [number, number][];
  /** For each NumberColumn that has a `range`: that of each page, or null where all its values are NULL. */
  pageRanges: ([number, number] | null)[][];
}

export function limbsToUnits(limbs: Float64Array[], index: number): bigint {
  return limbs.reduceRight((units, limb) => units * BigInt(LIMB_BASE) + BigInt(limb[index]), 0n);
}

export function tablesOf({ rowTable, cellTable, ids }: DatasetManifest): Table[] {
  return [rowTable, cellTable, ...ids.map(({ dictionary }) => dictionary)].flatMap((table) => table ?? []);
}

export function filesOf(dataset: DatasetManifest): string[] {
  return tablesOf(dataset).map(({ file }) => file);
}

export async function readManifest(files: Files): Promise<Manifest> {
  const manifest: Manifest = JSON.parse(utf8.decode(await files.read(MANIFEST_FILE)));
  if (manifest.format !== SNAPSHOT_FORMAT) throw new Error(`Unknown snapshot format ${manifest.format}`);
  return manifest;
}
