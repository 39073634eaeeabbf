import type { DimensionView, Stock } from "../model/view.ts";
import type { Axis } from "./groups/axis.ts";

/** Whether `domains` says which period is later. It does for names such as jan, feb; not for `2026-02, 2026-01`. */
export function followsDomains({ kind, domains = [] }: DimensionView): boolean {
  const texts = domains.filter((value) => value !== null).map(String);
  const isNewestFirst = texts.every((text, index) => /^\d/.test(text) && (index === 0 || text < texts[index - 1]));
  return kind === "text" && !isNewestFirst;
}

/** Calls `choose` with the last or first id that is in all of `passing`, in each bucket of `axis`, or with no axis in all. */
export function choosePeriods(
  size: number,
  passing: Int32Array[],
  { reads, position, axis }: { reads: Stock["reads"]; position(id: number): number; axis?: Axis },
  choose: (id: number) => void,
): void {
  const direction = reads === "last" ? 1 : -1;
  const bucketOf = (id: number): number => (axis ? (axis.buckets?.[id] ?? id) : 0);
  let best = -1;
  for (let id = 0; id < size; id++) {
    if (!passing.every((bits) => (bits[id >> 5] >> id) & 1)) continue;
    const startsBucket = best >= 0 && bucketOf(id) !== bucketOf(best);
    if (startsBucket) choose(best);
    if (best < 0 || startsBucket || direction * (position(id) - position(best)) > 0) best = id;
  }
  if (best >= 0) choose(best);
}
