import { LRUCache } from "lru-cache";
import { free } from "../free.ts";
import type { Chunk } from "../parquet/table.ts";

/** A column's values in the narrowest array that holds them. Doubles have NaN for NULL. */
export type Decoded = Uint8Array | Int16Array | Int32Array | Float64Array;

/**
 * Decoded chunks of small row tables, since reading and decoding them again would be most of a click. Only the scan
 * that holds the lease uses them, so one that is evicted can be freed at once.
 */
export type KeptColumns = LRUCache<Chunk, Decoded>;

export const KEPT_ENTRY_BYTES = 400;

export function keptColumns(maxSize: number): KeptColumns {
  return new LRUCache({
    maxSize,
    sizeCalculation: ({ byteLength }) => byteLength + KEPT_ENTRY_BYTES,
    dispose: (values) => free(values),
  });
}
