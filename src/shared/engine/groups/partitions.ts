import { countBits } from "../../bits.ts";
import type { Grouping, Scope } from "../scan/visit.ts";
import type { Stack } from "../workspace.ts";
import { type Axis, keySpace } from "./axis.ts";
import { DenseGrouping, ListedGrouping } from "./dense.ts";
import { ALL_GROUPS, HASHED_SLOT_BYTES, HashedGrouping, type Share } from "./hashed.ts";

/** Past this many slots for each group, most would be empty and hashing is cheaper. */
const MAX_DENSE_RATIO = 4;
/** A hash's share of the groups is only about even. */
const HEADROOM = 1.15;
/** Up to this many slots for one axis, however many are empty. */
const FEW_SLOTS = 2 ** 18;

export interface OpenGrouping extends Grouping {
  /** Its slots, and those of the partitions after it, are in member order. */
  readonly isInOrder?: boolean;
  members(slot: number): number[];
}

/** No fewer than the groups that the records of these scopes make. */
export function mostGroups(axes: Axis[], scopes: Scope[]): number {
  const { rows } = scopes[0].data.manifest;
  if (keySpace(axes) <= FEW_SLOTS) return rows;
  const passing = ({ matchers }: Scope, { dimension, size }: Axis): number =>
    Math.min(size, ...matchers.filter((each) => each.dimension === dimension).map(({ bits }) => countBits(bits)));
  const groups = [...new Set(scopes)].map((scope) => axes.reduce((keys, axis) => keys * passing(scope, axis), 1));
  return Math.min(
    rows,
    groups.reduce((sum, each) => sum + each, 1),
  );
}

function isDense(axes: Axis[], most: number): boolean {
  return keySpace(axes) <= Math.max(MAX_DENSE_RATIO * most, axes.length < 2 ? FEW_SLOTS : 0);
}

/** What it takes to hold the `most` groups at once, with `slotBytes` of figures for each. */
export function groupingBytes(axes: Axis[], most: number, slotBytes: number): number {
  return isDense(axes, most) ? keySpace(axes) * slotBytes : most * (slotBytes + HASHED_SLOT_BYTES);
}

/**
 * Groupings that fit in `bytes` and between them hold each group once. Each is to be read through before the next
 * is asked for, and dropped if it overflowed.
 */
export function* partitions(
  axes: Axis[],
  most: number,
  slotBytes: number,
  bytes: number,
  stack: Stack,
): Generator<OpenGrouping> {
  if (isDense(axes, most)) {
    const keys = keySpace(axes);
    const slots = Math.max(1, Math.floor(bytes / slotBytes));
    for (let first = 0; first < keys; first += slots)
      yield new DenseGrouping(axes, first, Math.min(slots, keys - first));
    return;
  }
  // One pass is tried first, as filters or related dimensions often leave far fewer groups.
  const slots = Math.min(most, Math.max(2, Math.floor(bytes / (slotBytes + HASHED_SLOT_BYTES))));
  const shares: Share[] = [ALL_GROUPS];
  for (let share = shares.pop(); share; share = shares.pop()) {
    const grouping = new HashedGrouping(axes, slots, share, stack);
    yield grouping;
    if (!grouping.overflowed) continue;
    const { modulus, remainder } = share;
    const parts = Math.max(2, Math.ceil((HEADROOM * most) / modulus / slots));
    for (let part = 0; part < parts; part++)
      shares.push({ modulus: modulus * parts, remainder: remainder + part * modulus });
  }
}

/** A slot for each of `groups`, and with `other` one more for all the rest. A lookup table may take `tableBytes`. */
export function listing(axes: Axis[], groups: number[][], other: boolean, tableBytes: number, stack: Stack): Grouping {
  const tabled = axes.length === 0 || 4 * keySpace(axes) <= tableBytes;
  return tabled ? new ListedGrouping(axes, groups, other, stack) : HashedGrouping.listing(axes, groups, other, stack);
}
