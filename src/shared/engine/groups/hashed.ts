import type { Block, Entries, Grouping } from "../scan/visit.ts";
import type { Stack } from "../workspace.ts";
import type { Axis } from "./axis.ts";

/** Three members, and two places in the table. */
export const HASHED_SLOT_BYTES = 20;

/** The groups whose hash leaves this remainder. */
export interface Share {
  modulus: number;
  remainder: number;
}

export const ALL_GROUPS: Share = { modulus: 1, remainder: 0 };

function mix(hash: number): number {
  const spread = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return Math.imul(spread ^ (spread >>> 13), 0xc2b2ae35) >>> 1;
}

function hashOf(a: number, b: number, c: number): number {
  return mix(mix(mix(a) + b) + c);
}

/** A slot for each group that records have, in the order in which they are met. For up to three axes. */
export class HashedGrouping implements Grouping {
  readonly dimensions: string[];
  overflowed = false;
  private used = 0;
  /** Open addressing: slot + 1, or 0 where it is free. */
  private readonly table: Int32Array;
  private readonly keys: Int32Array;
  /** Once closed, the slot of every group that isn't listed, or -1 to leave them out. */
  private rest: number | undefined;

  constructor(
    readonly axes: Axis[],
    readonly slots: number,
    private readonly share: Share,
    stack: Stack,
  ) {
    this.dimensions = axes.map(({ dimension }) => dimension);
    this.table = stack.ints(2 * slots + 1);
    this.keys = stack.ints(3 * slots);
  }

  /** A slot for each of some groups, in their order, and perhaps one more for all the others. */
  static listing(axes: Axis[], groups: number[][], other: boolean, stack: Stack): HashedGrouping {
    const grouping = new HashedGrouping(axes, groups.length + Number(other), ALL_GROUPS, stack);
    for (const [a, b = 0, c = 0] of groups) grouping.slotOf(a, b, c);
    grouping.rest = other ? groups.length : -1;
    return grouping;
  }

  assign(block: Block, indexes: Int32Array, count: number, out: Entries): Entries {
    const [first, second, third] = this.axes.map(({ dimension, buckets }) => ({ ids: block.ints(dimension), buckets }));
    let kept = 0;
    for (let at = 0; at < count; at++) {
      const index = indexes[at];
      const slot = this.slotOf(memberAt(first, index), memberAt(second, index), memberAt(third, index));
      if (slot < 0) continue;
      out.slots[kept] = slot;
      out.indexes[kept++] = index;
    }
    out.count = kept;
    return out;
  }

  members(slot: number): number[] {
    return this.axes.map((_, level) => this.keys[3 * slot + level]);
  }

  private slotOf(a: number, b: number, c: number): number {
    const { table, keys } = this;
    const { modulus, remainder } = this.share;
    const hash = hashOf(a, b, c);
    if (hash % modulus !== remainder) return -1;
    let place = mix(hash) % table.length;
    for (; table[place] !== 0; place = place + 1 === table.length ? 0 : place + 1) {
      const slot = table[place] - 1;
      if (keys[3 * slot] === a && keys[3 * slot + 1] === b && keys[3 * slot + 2] === c) return slot;
    }
    if (this.rest !== undefined) return this.rest;
    if (this.used === this.slots) {
      this.overflowed = true;
      return -1;
    }
    keys[3 * this.used] = a;
    keys[3 * this.used + 1] = b;
    keys[3 * this.used + 2] = c;
    table[place] = ++this.used;
    return this.used - 1;
  }
}

function memberAt(column: { ids: Int32Array; buckets?: Int32Array } | undefined, index: number): number {
  if (!column) return 0;
  return column.buckets ? column.buckets[column.ids[index]] : column.ids[index];
}
