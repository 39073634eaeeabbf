import type { ColumnType } from "../model/column-type.ts";
import type { Dialect, DialectName } from "./dialect.ts";

export interface ResultColumn {
  name: string;
  /** `decimal` covers integers too. Null: a type that Islet can't carry. */
  type: ColumnType | null;
  /** The source's own name for the type, for messages. */
  typeName: string;
  /** Text that the source compares in a way of its own: by an enum's order, or in any letter case. */
  compares?: "enum" | "caseless";
  /** Whose SQL a message about the column should suggest. PostgreSQL's by default. */
  dialect?: DialectName;
}

/**
 * Rows as UTF-8 text, with no object for a row or a cell. Cell `c` of row `r` is `bytes[starts[i]..ends[i])`
 * with `i = r * columns + c`, and is NULL where `ends[i]` is -1. Only a double may have an exponent, and dates are `YYYY-MM-DD`.
 * The arrays may be reused once the next batch is asked for.
 */
export interface Batch {
  rows: number;
  columns: number;
  bytes: Uint8Array;
  starts: Int32Array;
  ends: Int32Array;
}

export interface Limits {
  timeoutMs: number;
  /** A source that knows a result's size before it sends any throws `TooManyRows` for a larger one. */
  maxRows?: number;
}

export class TooManyRows extends Error {}

/** A table or view, named as a statement would name it. */
export interface SourceTable {
  name: string;
  columns: ResultColumn[];
}

/** Letter case is ignored. */
export interface TableFilter {
  /** A table's whole name, with or without its schema. */
  table?: string;
  /** Any part of `schema.table`. */
  search?: string;
}

export interface TableList {
  tables: SourceTable[];
  /** More tables may match than are listed. */
  truncated: boolean;
}

/** Throws for an address that the source may not reach. */
export type AddressCheck = (address: string | URL) => Promise<void>;

/**
 * One read-only transaction, where the source has them: all statements then see the same data. Failures are 422 Refusals with the code `sql`,
 * `sql_timeout` or, when the source can't be reached or the link is lost, `connection`.
 */
export interface Source {
  dialect: Dialect;
  /** The zone in which later statements turn instants into days and back. It starts as UTC. */
  useTimezone(timezone: string): void;
  /** Prepares an author's text alone, which proves that it is one statement. Call it before wrapping that text. */
  describe(sql: string, limits: Limits): Promise<ResultColumn[]>;
  /** After a failure or an early exit from the loop, the source is good only for `close`. */
  read(sql: string, limits: Limits): AsyncIterable<Batch>;
  /** The tables and views that the connection may read, by name. */
  tables(filter: TableFilter, limits: Limits): Promise<TableList>;
  /** Stops whatever still runs. Never throws. */
  close(): Promise<void>;
}
