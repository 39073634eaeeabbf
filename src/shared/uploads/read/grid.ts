import type { Problem } from "../../problems.ts";

/** A number that the file stores as one, so that its point can only be a decimal point. */
export interface StoredNumber {
  number: string;
  /** The sign that its format shows. */
  currency?: string;
  isPercent?: boolean;
}

/** Rows may have holes, and be shorter than the header. */
export type Cell = string | StoredNumber | undefined;

export interface RowSums {
  columns: number[];
  /** The line after the last that they add. */
  end: number;
}

export interface Batch {
  rows: Cell[][];
  /** Where each row starts, in the grid's unit. */
  lines: number[];
  /** The lines whose formulas add up other rows. */
  sums?: Map<number, RowSums>;
  /** How deep a line is in an outline, or how far its first cell is indented. */
  levels?: Map<number, number>;
}

/** A cell that reaches down over several rows. */
export interface Merge {
  column: number;
  top: number;
  bottom: number;
}

export interface Row {
  cells: Cell[];
  line: number;
  level?: number;
}

/** Untyped cells, as CSV, XLSX and JSON all give them. */
export interface Grid {
  unit: "line" | "row" | "record";
  /** Reads from the start on each call. */
  batches(): AsyncIterable<Batch>;
  /** A JSON file's keys, complete after one read. With them, every row is data and empty text is not NULL. */
  keys?: string[];
  /** Set for delimited text, where a row of another length is a sign of damage. */
  delimiter?: string;
  /** The day from which a workbook counts its dates. */
  epoch?: 1900 | 1904;
  /** By their top row. Complete after one read. */
  merges?(): Map<number, Merge[]>;
  /** The format makes a decimal point likely. */
  favoursPoint: boolean;
  /** Complete after one read. */
  warnings(): Problem[];
}

export function textOf(cell: Cell): string {
  return typeof cell === "string" ? cell.trim() : (cell?.number ?? "");
}

export function filledTexts(cells: Cell[]): string[] {
  return cells.map(textOf).filter(Boolean);
}

/** -1 for an empty row. */
export function firstFilled(cells: Cell[]): number {
  for (let at = 0; at < cells.length; at++) if (textOf(cells[at]) !== "") return at;
  return -1;
}

/** The first rows that are not empty: `count` of them, or fewer if they are very wide. */
export async function headOf(grid: Grid, count: number, fromLine = 0): Promise<Row[]> {
  const head: Row[] = [];
  let length = 0;
  for await (const { rows, lines } of grid.batches()) {
    for (const [at, cells] of rows.entries()) {
      if (lines[at] < fromLine || firstFilled(cells) < 0) continue;
      length += filledTexts(cells).join().length;
      if (head.push({ cells, line: lines[at] }) === count || length > 4_000_000) return head;
    }
  }
  return head;
}
