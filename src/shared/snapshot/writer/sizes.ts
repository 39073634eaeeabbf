const MiB = 2 ** 20;

export const MAX_ROWS = 18_000_000;
export const MAX_BYTES = 256 * MiB;

/** They decide speed and memory, never an answer. */
export interface Sizes {
  /** Rows that are read before they are encoded for the spool. */
  chunkRows: number;
  spoolFileBytes: number;
  /** A segment ends at whichever of these it reaches first. */
  segmentRows: number;
  segmentBytes: number;
  pageRows: number;
  /** From a spool of this size, ids may take `plainIdsLeeway` times their bytes so as to need no decoding. */
  plainIdsFromBytes: number;
  plainIdsLeeway: number;
  maxCells: number;
  /** What the cell table may take once it is decoded. */
  cellBytes: number;
  /** For numbering values here. Past it the source numbers the largest column. A small spool may use the rest. */
  internerBytes: number;
  dictionaryPageRows: number;
  dictionaryGroupBytes: number;
}

export const SIZES: Sizes = {
  chunkRows: 32_768,
  spoolFileBytes: 1.5 * MiB,
  segmentRows: 524_288,
  segmentBytes: 6 * MiB,
  pageRows: 8192,
  plainIdsFromBytes: 9 * MiB,
  plainIdsLeeway: 1.7,
  maxCells: 500_000,
  cellBytes: 18 * MiB,
  internerBytes: 38 * MiB,
  dictionaryPageRows: 1024,
  dictionaryGroupBytes: MiB,
};
