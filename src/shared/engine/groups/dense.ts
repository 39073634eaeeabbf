import type { Block, Entries, Grouping, IdRange } from "../scan/visit.ts";
import type { Stack } from "../workspace.ts";
import { type Axis, keySpace } from "./axis.ts";

/** Each entry's members as the digits of one number. They are written to `out`, unless a column holds them already. */
function keysOf(axes: Axis[], block: Block, indexes: Int32Array, count: number, out: Int32Array): Int32Array {
  if (axes.length === 0) return out.fill(0, 0, count);
  let keys = out;
  for (let level = 0; level < axes.length; level++) {
    const { dimension, size, buckets } = axes[level];
    const ids = block.ints(dimension);
    // Indexes ascend, so these are all from the first on.
    if (level === 0 && !buckets && indexes[count - 1] === count - 1) keys = ids;
    // Zero drops what the array held before.
    else keys = addDigit(keys, level === 0 ? 0 : size, ids, buckets, { count, indexes, slots: out });
  }
  return keys;
}

function addDigit(
  keys: Int32Array,
  radix: number,
  ids: Int32Array,
  buckets: Int32Array | undefined,
  out: Entries,
): Int32Array {
  const { count, indexes, slots } = out;
  if (buckets) for (let at = 0; at < count; at++) slots[at] = Math.imul(keys[at], radix) + buckets[ids[indexes[at]]];
  else for (let at = 0; at < count; at++) slots[at] = Math.imul(keys[at], radix) + ids[indexes[at]];
  return slots;
}

/** A slot for every combination of members, or for a window of them. There must be fewer than 2 ** 31. */
export class DenseGrouping implements Grouping {
  readonly dimensions: string[];
  readonly overflowed = false;
  readonly window?: IdRange;
  readonly isInOrder: boolean;
  private readonly isWhole: boolean;

  constructor(
    readonly axes: Axis[],
    private readonly first: number = 0,
    readonly slots: number = keySpace(axes),
  ) {
    this.dimensions = axes.map(({ dimension }) => dimension);
    this.isWhole = slots === keySpace(axes);
    this.isInOrder = axes.every(({ isAscending }) => isAscending);
    if (this.isWhole || axes[0].buckets) return;
    this.window = { dimension: axes[0].dimension, least: this.members(0)[0], greatest: this.members(slots - 1)[0] };
  }

  assign(block: Block, indexes: Int32Array, count: number, out: Entries): Entries {
    const { slots: keptSlots, indexes: keptIndexes } = out;
    const keys = keysOf(this.axes, block, indexes, count, keptSlots);
    if (this.isWhole) return { count, indexes, slots: keys };
    const { first, slots } = this;
    let kept = 0;
    for (let at = 0; at < count; at++) {
      const slot = keys[at] - first;
      keptSlots[kept] = slot;
      keptIndexes[kept] = indexes[at];
      kept += ((slot - slots) & ~slot) >>> 31;
    }
    out.count = kept;
    return out;
  }

  members(slot: number): number[] {
    const members = new Array<number>(this.axes.length);
    for (let level = members.length - 1, key = slot + this.first; level >= 0; level--) {
      members[level] = key % this.axes[level].size;
      key = Math.floor(key / this.axes[level].size);
    }
    return members;
  }
}

/** A slot for each of some groups, in their order, and perhaps one more for all the others. */
export class ListedGrouping implements Grouping {
  readonly dimensions: string[];
  readonly overflowed = false;
  readonly slots: number;
  private readonly slotOfKey: Int32Array;

  constructor(
    readonly axes: Axis[],
    groups: number[][],
    other: boolean,
    stack: Stack,
  ) {
    this.dimensions = axes.map(({ dimension }) => dimension);
    this.slots = groups.length + Number(other);
    this.slotOfKey = stack.ints(keySpace(axes)).fill(other ? groups.length : -1);
    for (const [slot, members] of groups.entries()) {
      this.slotOfKey[members.reduce((key, member, level) => key * axes[level].size + member, 0)] = slot;
    }
  }

  assign(block: Block, indexes: Int32Array, count: number, out: Entries): Entries {
    const { slots: keptSlots, indexes: keptIndexes } = out;
    const { slotOfKey } = this;
    const keys = keysOf(this.axes, block, indexes, count, keptSlots);
    let kept = 0;
    for (let at = 0; at < count; at++) {
      const slot = slotOfKey[keys[at]];
      keptSlots[kept] = slot;
      keptIndexes[kept] = indexes[at];
      kept += ~slot >>> 31;
    }
    out.count = kept;
    return out;
  }
}
