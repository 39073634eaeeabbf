import type { ColumnType } from "../model/column-type.ts";
import type { Aggregate } from "../model/view.ts";

export const DIALECT_NAMES = ["postgres", "bigquery", "snowflake", "redshift", "databricks", "sqlserver"] as const;
export type DialectName = (typeof DIALECT_NAMES)[number];

/** The SQL that differs between warehouses. Arguments named `value` are SQL expressions. */
export interface Dialect {
  name: DialectName;
  /** As messages name it. */
  title: string;
  quote(name: string): string;
  literal(text: string): string;
  /** An author's statement as text that can stand between parentheses, in a statement that goes through `finish`. */
  subquery(sql: string): string;
  /** A statement that Islet wrote, with the clauses that can't stand in a subquery moved out or dropped. */
  finish(sql: string): string;
  /** The first rows of a statement that starts with `select` and has no DISTINCT. */
  limit(select: string, rows: number): string;
  /** A query as a FROM item whose columns get these names, by position. */
  renamed(query: string, alias: string, names: string[]): string;
  /** A column as Islet reads it: numbers and dates as they are, the rest as text that sorts as the values do. */
  carry(value: string, type: ColumnType): string;
  /** The day on which a value falls in `timezone`, as a date or as its text. */
  day(value: string, type: ColumnType, timezone: string): string;
  /** A carried value in a form that groups and sorts by code point, and the way back. */
  toKey(carried: string, type: ColumnType): string;
  fromKey(key: string, type: ColumnType): string;
  /** A carried value in the outermost select list, in a form that loses no digit on its way. */
  sent(carried: string, type: ColumnType): string;
  nullsLast(value: string): string;
  /** An exact aggregate of a key. Averages, deviations and interpolated percentiles are doubles. */
  aggregate(agg: Aggregate, key: string, type: ColumnType, percentile?: number): string;
  /** Whether `aggregate` has percentiles and the mode, or they take window functions, or they can't be had. */
  holistic: "aggregates" | "windows" | "none";
  /** The most columns of a GROUP BY CUBE. */
  cubeColumns: number;
  /** Above this, a sort that only makes reading faster is left out. */
  sortsUpTo: number;
  /** What one result may hold, unless it is served data. */
  inlineCap?: { rows: number; bytes: number };
  /** A source's statements share a transaction, which one that fails ends. */
  transactional: boolean;
  asText(value: string): string;
  /** `asText` takes any type, even one that Islet can't carry. */
  printsAll: boolean;
  asDouble(value: string): string;
  /** A decimal or integer, in a type that holds its sums. */
  widened(value: string): string;
  /** NULL if any part is. */
  concat(texts: string[]): string;
  /** Holds for a number other than 0, and is no error for a value of another type. */
  isNonzero(value: string): string;
  /** Text that tells a query's rows apart. If it runs twice, only rows that agree in `values` may swap theirs. */
  rowName(values: string[]): string;
  /** A column in a form that `rowName` takes, given its type as the catalog spells it. */
  sortable(column: string, type: string): string;
  lists: Lists;
  rowIds?: RowIds;
}

/** What hands the fan-out probe's tags out of a subquery that runs once for each row. */
export interface Lists {
  /** An aggregate: the texts that aren't NULL, with `;` between them. */
  gather(text: string): string;
  /** Selects, as `islet_piece`, each text that the column `list` of the FROM item `rows` has gathered. */
  spread(rows: string, list: string): string;
  /** Of a text with `|` between its parts, counted from 0. */
  part(text: string, index: number): string;
}

/** What lets the fan-out probe follow single rows cheaply. Without it, it goes by their values. */
export interface RowIds {
  /** Names a row of a stored table, given the name by which the statement knows the table. */
  place(table: string): string;
  /** A statement that counts those of some tables whose places need not tell rows apart. */
  countPlaceless(tables: string[]): string;
  /** A statement that lists those of some functions that return several rows. */
  listSetReturning(functions: string[]): string;
  /** A `with` clause whose statement runs once however often it is read. */
  once(name: string, sql: string): string;
}
