import type { Problem } from "../../problems.ts";

/** An uploaded file, which can be read more than once. */
export interface UploadFile {
  size: number;
  stream(): Promise<ReadableStream<Uint8Array>> | ReadableStream<Uint8Array>;
  slice(start: number, end: number): Promise<ArrayBuffer>;
  /** Stores bytes that are too many for memory, in place of those of the last call. It may free the chunks. */
  setAside(chunks: AsyncIterable<Uint8Array>): Promise<Pick<UploadFile, "slice">>;
}

export interface UploadOptions {
  /** A workbook's sheet by name, or the key of the array in a JSON object that holds several. */
  sheet?: string;
  /** The row that names the columns, counted from 1 as a spreadsheet shows it. 0 says that there is none. */
  header_row?: number;
  /** The columns that hold the table, by their letters, as in `D:F`. */
  columns?: string;
  /** A language tag such as `de-DE`, which settles the decimal mark and the order of day and month. */
  locale?: string;
  /** A text encoding's label, such as `windows-1252`. */
  encoding?: string;
  /** What becomes of rows that may be totals or data. */
  totals?: "keep" | "drop";
}

export interface UploadColumn {
  name: string;
  header: string;
  /** A PostgreSQL type's name. */
  type: string;
  /** The currency sign or code, or `%`, that the file shows beside its numbers. */
  unit?: string;
}

export interface UploadRows {
  columns: UploadColumn[];
  /** The rows in PostgreSQL's COPY text format, in chunks that end at a row's end and are the taker's to free. */
  copyText(): AsyncIterable<Uint8Array>;
}

/** Takes rows whose types are a guess, while the rest of the file is still being read. */
export type EarlyLoad = (rows: UploadRows) => Promise<void>;

export interface UploadTable extends UploadRows {
  rows: number;
  warnings: Problem[];
  /** The early load got just these columns and rows. */
  isLoaded?: boolean;
}
