import type { IdField } from "./fields.ts";
import type { IdIntake } from "./id-intake.ts";
import type { Sizes } from "./sizes.ts";

/** Enough that a date filter on a small dataset still skips most of it. */
const MIN_SEGMENTS = 16;
/** Of the room under the ceiling, for a table whose size is guessed from its spool's. */
const SAFE_SHARE = 0.8;

export interface Layout {
  /** Chunks of the spool in a segment. */
  segmentChunks: number;
  /** In sort order. The date is last, so that a filter on the others skips whole pages. */
  cellDimensions: IdIntake[];
  /** No fewer than there will be. */
  maxCells: number;
}

export interface Shape {
  rows: number;
  spoolBytes: number;
  dimensions: IdIntake[];
  mainDate: IdField | undefined;
  summaryColumns: number;
  /** There will be no row table, so cells must take every dimension. */
  cellsOnly: boolean;
}

/** Cells take the main date and then the narrowest dimensions, for as long as they stay few enough to keep in memory. */
export function chooseLayout(
  { rows, spoolBytes, dimensions, mainDate, summaryColumns, cellsOnly }: Shape,
  sizes: Sizes,
): Layout {
  const rowsByBytes = (sizes.segmentBytes * rows) / Math.max(1, spoolBytes);
  const segmentRows = Math.min(sizes.segmentRows, rowsByBytes, rows / MIN_SEGMENTS);
  const segmentChunks = Math.max(1, Math.floor(segmentRows / sizes.chunkRows));
  const segments = Math.ceil(rows / sizes.chunkRows / segmentChunks);

  const members = ({ column }: IdIntake): number => column.size + Number(column.hasNull);
  const date = dimensions.filter((dimension) => dimension.field === mainDate);
  const others = dimensions.filter((dimension) => dimension.field !== mainDate).sort((a, b) => members(a) - members(b));

  const chosen: IdIntake[] = [];
  let maxCells = segments;
  for (const dimension of [...date, ...others]) {
    // Sorted rows hold each date in one segment, or two where a segment ends.
    const sortedBound = chosen.length === 0 ? dimension.changes + segments : rows;
    const cells = Math.min(rows, sortedBound, maxCells * members(dimension));
    const cellBytes = 4 * (chosen.length + 3) + 8 * summaryColumns;
    if (!cellsOnly && (cells > sizes.maxCells || cells * cellBytes > sizes.cellBytes)) continue;
    chosen.push(dimension);
    maxCells = cells;
  }
  const cellDimensions = [...others, ...date].filter((dimension) => chosen.includes(dimension));
  return { segmentChunks, cellDimensions, maxCells };
}

/** A small table is kept decoded anyway, and a large one must not be brought to its ceiling for speed's sake. */
export function plainIdsLeeway(spoolBytes: number, room: number, sizes: Sizes): number {
  return spoolBytes < sizes.plainIdsFromBytes ? 0 : Math.min(sizes.plainIdsLeeway, (SAFE_SHARE * room) / spoolBytes);
}
