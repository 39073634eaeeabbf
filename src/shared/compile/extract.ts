import type { ColumnType } from "../sources/source.ts";
import type { Aggregate } from "./view.ts";

/** What to read from the source for one dataset. Equal extracts of equal data give equal snapshots. */
export interface Extract {
  dataset: string;
  sql: string;
  timezone: string;
  dimensions: ExtractDimension[];
  columns: ExtractColumn[];
}

export interface ExtractDimension {
  key: string;
  /** The result column, spelled as the source spells it. */
  column: string;
  type: ColumnType;
  /** Read as the day on which the value falls. */
  date: boolean;
}

/** A result column that measures read, with the aggregates that they take of it. */
export interface ExtractColumn {
  column: string;
  type: ColumnType;
  aggregates: Aggregate[];
}
