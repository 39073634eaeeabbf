import type { Check } from "./check.ts";
import type { ColumnType } from "./column-type.ts";
import type { JoinPlan } from "./join-plan.ts";
import type { Aggregate } from "./view.ts";

/** What to read from the source for one table of a snapshot. Equal extracts of equal data give equal snapshots. */
export interface Extract {
  dataset: string;
  /** Its name in the snapshot. */
  table: string;
  /** It travels in the page, and counts towards the island's ceilings. */
  inFile: boolean;
  sql: string;
  timezone: string;
  dimensions: ExtractDimension[];
  columns: ExtractColumn[];
  /** The source groups the statement by the dimensions first, and `columns` name these values. */
  rollup?: Rollup;
  /** Its rows are aggregates, which are kept as cells alone. */
  cellsOnly?: boolean;
  /** These two stand on a dataset's first extract. */
  checks?: Check[];
  joins?: JoinPlan;
}

export interface Rollup {
  /** By every subset of the dimensions, with a flag for each. */
  lattice: boolean;
  values: { name: string; agg: Aggregate; percentile?: number; of?: { column: string; type: ColumnType } }[];
}

export interface ExtractDimension {
  key: string;
  /** The result column, spelled as the source spells it. */
  column: string;
  type: ColumnType;
  /** Read as the day on which the value falls. */
  date: boolean;
  /** A stock takes it for its period unasked, so the snapshot says whether a day holds several instants. */
  assumedPeriod?: boolean;
  /** It is in the `row_filter` of a dataset with such a period, so that is also asked of each customer's rows. */
  divides?: boolean;
  /** The column that the author knows, for messages, where `column` is derived from it. */
  origin?: string;
}

/** A result column that measures read, with the aggregates that they take of it. */
export interface ExtractColumn {
  column: string;
  type: ColumnType;
  aggregates: Aggregate[];
  /** Its place in the dataset's `detail`. It is then stored with its values, whatever measures take of it. */
  detail?: number;
  origin?: string;
}
