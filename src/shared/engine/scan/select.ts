import type { Segment } from "../../snapshot/manifest.ts";
import type { Block, Matcher, Scope } from "./visit.ts";

/** False only on proof: a segment's range holds every id in it, and a matcher's every id that passes. */
export function mayHold({ data, matchers }: Scope, segment: Segment): boolean {
  return matchers.every(({ dimension, least, greatest }) => {
    const [low, high] = segment.ranges[data.manifest.ids.indexOf(data.ids(dimension))];
    return least <= high && greatest >= low;
  });
}

/** Lists in `out` the places from `from` up to `to` that pass, and returns their count. */
export function selectRange(block: Block, matchers: Matcher[], from: number, to: number, out: Int32Array): number {
  if (matchers.length === 0) {
    for (let index = from; index < to; index++) out[index - from] = index;
    return to - from;
  }
  const { bits, dimension } = matchers[0];
  const ids = block.ints(dimension);
  let count = 0;
  for (let index = from; index < to; index++) {
    const id = ids[index];
    out[count] = index;
    count += (bits[id >> 5] >> id) & 1;
  }
  return narrow(block, matchers.slice(1), out, count);
}

/** Keeps the listed places that pass, with no branch to mispredict. */
export function narrow(block: Block, matchers: Matcher[], indexes: Int32Array, count: number): number {
  for (const { bits, dimension } of matchers) {
    if (count === 0) break;
    const ids = block.ints(dimension);
    let kept = 0;
    for (let at = 0; at < count; at++) {
      const index = indexes[at];
      const id = ids[index];
      indexes[kept] = index;
      kept += (bits[id >> 5] >> id) & 1;
    }
    count = kept;
  }
  return count;
}
