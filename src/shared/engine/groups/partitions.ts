import type { Grouping } from "../scan/visit.ts";
import type { Stack } from "../workspace.ts";
import { type Axis, keySpace } from "./axis.ts";
import { DenseGrouping, ListedGrouping } from "./dense.ts";
import { ALL_GROUPS, HASHED_SLOT_BYTES, HashedGrouping, type Share } from "./hashed.ts";

/** Past this many slots for each record, most would be empty and hashing is cheaper. */
const MAX_DENSE_RATIO = 4;
/** A hash's share of the groups is only about even. */
const HEADROOM = 1.15;

export type OpenGrouping = Grouping & { members(slot: number): number[] };

function isDense(axes: Axis[], records: number): boolean {
  return axes.length < 2 || keySpace(axes) <= MAX_DENSE_RATIO * records;
}

/** What it takes to hold all groups at once, with `slotBytes` of figures for each. */
export function groupingBytes(axes: Axis[], records: number, slotBytes: number): number {
  return isDense(axes, records) ? keySpace(axes) * slotBytes : records * (slotBytes + HASHED_SLOT_BYTES);
}

/**
 * Groupings that fit in `bytes` and between them hold each group once. Each is to be read through before the next
 * is asked for, and dropped if it overflowed.
 */
export function* partitions(
  axes: Axis[],
  records: number,
  slotBytes: number,
  bytes: number,
  stack: Stack,
): Generator<OpenGrouping> {
  if (isDense(axes, records)) {
    const keys = keySpace(axes);
    const slots = Math.max(1, Math.floor(bytes / slotBytes));
    for (let first = 0; first < keys; first += slots)
      yield new DenseGrouping(axes, first, Math.min(slots, keys - first));
    return;
  }
  // One pass is tried first, as filters or related dimensions often leave far fewer groups than records.
  const slots = Math.min(records, Math.max(2, Math.floor(bytes / (slotBytes + HASHED_SLOT_BYTES))));
  const shares: Share[] = [ALL_GROUPS];
  for (let share = shares.pop(); share; share = shares.pop()) {
    const grouping = new HashedGrouping(axes, slots, share, stack);
    yield grouping;
    if (!grouping.overflowed) continue;
    const { modulus, remainder } = share;
    const parts = Math.max(2, Math.ceil((HEADROOM * records) / modulus / slots));
    for (let part = 0; part < parts; part++)
      shares.push({ modulus: modulus * parts, remainder: remainder + part * modulus });
  }
}

/** A slot for each of `groups`, and with `other` one more for all the rest. A lookup table may take `tableBytes`. */
export function listing(axes: Axis[], groups: number[][], other: boolean, tableBytes: number, stack: Stack): Grouping {
  const tabled = axes.length === 0 || 4 * keySpace(axes) <= tableBytes;
  return tabled ? new ListedGrouping(axes, groups, other, stack) : HashedGrouping.listing(axes, groups, other, stack);
}
