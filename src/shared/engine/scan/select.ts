import type { Dataset } from "../../snapshot/dataset.ts";
import type { Segment } from "../../snapshot/manifest.ts";
import type { Decoded } from "../kept-columns.ts";
import type { Block, IdRange, Matcher, Scope } from "./visit.ts";

function rangeIn(data: Dataset, dimension: string, segment: Segment): [number, number] {
  return segment.ranges[data.manifest.ids.indexOf(data.ids(dimension))];
}

/** False only on proof: a segment's range holds every id in it, and the other every id that passes. */
export function overlaps(data: Dataset, { dimension, least, greatest }: IdRange, segment: Segment): boolean {
  const [low, high] = rangeIn(data, dimension, segment);
  return least <= high && greatest >= low;
}

export function mayHold({ data, matchers }: Scope, segment: Segment): boolean {
  return matchers.every((matcher) => overlaps(data, matcher, segment));
}

/** True only on proof. */
export function passesAll(data: Dataset, { dimension, bits }: Matcher, segment: Segment): boolean {
  const [low, high] = rangeIn(data, dimension, segment);
  for (let id = low; id <= high; id++) if (((bits[id >> 5] >> id) & 1) === 0) return false;
  return true;
}

/** Lists in `out` the places from `from` up to `to` that pass, and returns their count. */
export function selectRange(block: Block, matchers: Matcher[], from: number, to: number, out: Int32Array): number {
  if (matchers.length === 0) {
    for (let index = from; index < to; index++) out[index - from] = index;
    return to - from;
  }
  let count = listPassing(block.ints(matchers[0].dimension), matchers[0].bits, from, to, out, 0);
  for (let at = 1; at < matchers.length; at++)
    count = keepPassing(block.ints(matchers[at].dimension), matchers[at].bits, out, count);
  return count;
}

/** Adds the places that pass to the `count` in `out`, with no branch to mispredict. Returns the new count. */
export function listPassing(
  ids: Decoded,
  bits: Int32Array,
  from: number,
  to: number,
  out: Int32Array,
  count: number,
): number {
  for (let index = from; index < to; index++) {
    const id = ids[index];
    out[count] = index;
    count += (bits[id >> 5] >> id) & 1;
  }
  return count;
}

/** Keeps those of the listed places that pass, and returns their count. */
export function keepPassing(ids: Decoded, bits: Int32Array, indexes: Int32Array, count: number): number {
  let kept = 0;
  for (let at = 0; at < count; at++) {
    const index = indexes[at];
    const id = ids[index];
    indexes[kept] = index;
    kept += (bits[id >> 5] >> id) & 1;
  }
  return kept;
}
