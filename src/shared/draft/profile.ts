import type { ColumnType } from "../model/column-type.ts";
import { readRows } from "../sources/read-rows.ts";
import type { Source, SourceTable } from "../sources/source.ts";

const PROFILE_LIMITS = { columns: 200, sampleRows: 20_000, sampleCells: 250_000, scannedRows: 2_000_000 };
const SCANNED_CELLS = 20_000_000;
export const TEXT_LENGTH = 80;
const LIMITS = { timeoutMs: 60_000 };

export type Cell = string | null;

export interface ColumnProfile {
  name: string;
  type: ColumnType;
  typeName: string;
  /** One for each row of the sample. Times are ISO text. */
  cells: Cell[];
  /** How often each value is in the sample. */
  counts: Map<string, number>;
  filled: number;
  /** In the whole table: an estimate, unless the sample is all of it. */
  distinct: number;
  /** The least and greatest values of the rows that were scanned past the sample. */
  ends: string[];
}

export interface TableProfile {
  /** At least so many. */
  rows: number;
  sampleRows: number;
  isWhole: boolean;
  columns: ColumnProfile[];
}

type Carried = Pick<ColumnProfile, "name" | "type" | "typeName">;

/** One statement reads the first rows. If there are more, a second finds the ranges, which a sorted table would hide. */
export async function profileTable(source: Source, table: SourceTable): Promise<TableProfile> {
  const carried = table.columns
    .flatMap(({ name, type, typeName }) => (type ? { name, type, typeName } : []))
    .slice(0, PROFILE_LIMITS.columns);
  const most = Math.min(PROFILE_LIMITS.sampleRows, Math.floor(PROFILE_LIMITS.sampleCells / (carried.length || 1)));
  const sample = await readSample(source, table.name, carried, most);
  const columns = carried.map((column, at) => summarise(column, sample, at));
  const isWhole = sample.length < most;
  const rows = isWhole ? sample.length : await scanRanges(source, table.name, columns);
  if (!isWhole) for (const column of columns) column.distinct = estimateDistinct(column, rows);
  return { rows, sampleRows: sample.length, isWhole, columns };
}

function readSample(source: Source, table: string, columns: Carried[], rows: number): Promise<Cell[][]> {
  const { dialect } = source;
  const values = columns.map(({ name, type }, at) => {
    const value = dialect.carry(dialect.quote(name), type);
    return `${type === "text" ? `left(${value}, ${TEXT_LENGTH})` : dialect.sent(value, type)} as c${at}`;
  });
  return readRows(source, dialect.limit(`select ${values.join(", ") || "1 as c0"} from ${table}`, rows), LIMITS, rows);
}

function summarise(column: Carried, sample: Cell[][], at: number): ColumnProfile {
  const cells = sample.map((row) => row[at]);
  const counts = new Map<string, number>();
  let filled = 0;
  for (const cell of cells) {
    if (cell === null) continue;
    filled++;
    counts.set(cell, (counts.get(cell) ?? 0) + 1);
  }
  return { ...column, cells, counts, filled, distinct: counts.size, ends: [] };
}

/** Sets `ends`, and returns how many rows it saw. Text is scanned only if it has looked constant. */
async function scanRanges(source: Source, table: string, all: ColumnProfile[]): Promise<number> {
  const { dialect } = source;
  const columns = all.filter(({ type, distinct }) => (type !== "text" && type !== "boolean") || distinct < 2);
  const isText = ({ type }: Carried): boolean => type === "text" || type === "boolean";
  const values = columns.map((column, at) => {
    const name = dialect.quote(column.name);
    return `${isText(column) ? `left(${dialect.carry(name, column.type)}, ${TEXT_LENGTH})` : name} as c${at}`;
  });
  const ends = columns.flatMap((column, at) =>
    [`min(c${at})`, `max(c${at})`].map((end) =>
      isText(column) ? end : dialect.sent(dialect.carry(end, column.type), column.type),
    ),
  );
  const most = Math.min(PROFILE_LIMITS.scannedRows, Math.floor(SCANNED_CELLS / (columns.length || 1)));
  const scanned = dialect.limit(`select ${["1 as one", ...values].join(", ")} from ${table}`, most);
  const sql = `select ${["count(*)", ...ends].join(", ")} from (${scanned}) as scanned`;
  const [[rows, ...found]] = await readRows(source, sql, LIMITS, 1);
  for (const [at, column] of columns.entries()) {
    column.ends = found.slice(2 * at, 2 * at + 2).filter((end) => end !== null);
  }
  return Number(rows);
}

/** Values go on appearing at the sample's rate if the table is sorted by them, or else as often as they were seen once. */
function estimateDistinct({ cells, counts, ends }: ColumnProfile, rows: number): number {
  const seen = new Set([...counts.keys(), ...ends]).size;
  if (seen < 2) return seen;
  const runs = cells.filter((cell, at) => cell !== null && cell !== cells[at - 1]).length;
  const fresh = runs === counts.size ? runs : [...counts.values()].filter((count) => count === 1).length;
  return Math.round(seen + fresh * (rows / cells.length - 1));
}
