import type { Selection } from "../engine/scan/selection.ts";
import { type Scope, splitMatchers } from "../engine/scan/visit.ts";
import type { Lease } from "../engine/scan-queue.ts";
import type { RowColumn } from "./columns.ts";
import { walk } from "./cursor.ts";

export interface RowSort {
  column: RowColumn;
  descending: boolean;
}

export interface Chosen {
  /** In the order of the listing. */
  positions: Int32Array;
  /** All the records that pass. */
  total: number;
}

/** The positions of a listing's rows `from` up to `to`. */
export async function chooseRows(
  scope: Scope,
  sort: RowSort | undefined,
  [from, to]: [number, number],
  lease: Lease,
): Promise<Chosen> {
  if (sort) {
    const { positions, total } = await firstSorted(scope, sort, to, lease);
    return { positions: positions.slice(from), total };
  }
  const positions: number[] = [];
  let total = 0;
  const matchers = splitMatchers(scope);
  for await (const { rows, place, first } of walk(scope, { parts: [] }, lease)) {
    const count = rows.filter(place, matchers);
    for (let at = Math.max(0, from - total); at < Math.min(count, to - total); at++)
      positions.push(first + rows.selection.rows()[at]);
    total += count;
  }
  return { positions: Int32Array.from(positions), total };
}

async function firstSorted(
  scope: Scope,
  { column, descending }: RowSort,
  limit: number,
  lease: Lease,
): Promise<Chosen> {
  const parts = column.parts.toReversed();
  const sign = descending ? -1 : 1;
  const least = new Least(limit, parts.length + 1, lease);
  const matchers = splitMatchers(scope);
  // A page's range is of whole values, and the bound only of the highest limb, so they compare only if there is one.
  const number = scope.data.manifest.numbers.findIndex(({ limbs }) => limbs.length === 1 && limbs[0] === parts[0]);
  let total = 0;
  // Records tend to be stored ascending, so that starting at the wanted end leaves few to replace.
  for await (const { rows, segment, place, first } of walk(scope, { parts, backwards: descending }, lease)) {
    const count = rows.filter(place, matchers);
    total += count;
    // If the page's best value can't enter the list, none of its others can.
    const best = segment.pageRanges[number]?.[place.page]?.[Number(descending)];
    if (count === 0 || (best !== undefined && sign * best > least.bound)) continue;
    const values = parts.map((part) => rows.floats(part));
    offerRows(least, values, sign, rows.selection, first);
  }
  return { positions: least.lastParts(), total };
}

/** A row's key is its values times `sign`, with NULL last, and then its position. */
function offerRows(least: Least, values: Float64Array[], sign: number, selection: Selection, first: number): void {
  const key = new Float64Array(values.length + 1);
  const leading = values[0];
  const { count } = selection;
  for (let row = 0; ; row++) {
    row = firstWithin(leading, sign, least.bound, row, count);
    if (row === count) return;
    const isNull = Number.isNaN(values[values.length - 1][row]);
    for (let part = 0; part < values.length; part++) key[part] = isNull ? Infinity : sign * values[part][row];
    key[values.length] = first + selection.rows()[row];
    least.offer(key);
  }
}

function firstWithin(values: Float64Array, sign: number, bound: number, row: number, end: number): number {
  while (row < end && sign * values[row] > bound) row++;
  return row;
}

/** Keeps the least keys that it is offered, in a heap with the greatest of them on top. */
class Least {
  private readonly keys: Float64Array;
  private size = 0;

  constructor(
    private readonly capacity: number,
    private readonly width: number,
    { workspace }: Lease,
  ) {
    this.keys = workspace.state.floats(capacity * width);
  }

  /** No key whose first part is greater would be kept. */
  get bound(): number {
    return this.size < this.capacity ? Infinity : this.keys[0];
  }

  offer(key: Float64Array): void {
    if (this.size < this.capacity) this.rise(key);
    else if (this.isBefore(key, 0, 0)) this.sink(key);
  }

  /** The last part of each key, in their order. It empties the heap. */
  lastParts(): Int32Array {
    const { keys, width } = this;
    const parts = new Int32Array(this.size);
    while (this.size > 0) {
      parts[--this.size] = keys[width - 1];
      this.sink(keys.slice(this.size * width, (this.size + 1) * width));
    }
    return parts;
  }

  private rise(key: Float64Array): void {
    let slot = this.size++;
    for (; slot > 0 && !this.isBefore(key, 0, (slot - 1) >> 1); slot = (slot - 1) >> 1) {
      this.put(slot, this.keys, (slot - 1) >> 1);
    }
    this.put(slot, key, 0);
  }

  /** Replaces the top. */
  private sink(key: Float64Array): void {
    let slot = 0;
    for (let child = 1; child < this.size; child = 2 * slot + 1) {
      if (child + 1 < this.size && this.isBefore(this.keys, child, child + 1)) child++;
      if (!this.isBefore(key, 0, child)) break;
      this.put(slot, this.keys, child);
      slot = child;
    }
    this.put(slot, key, 0);
  }

  private isBefore(source: Float64Array, index: number, slot: number): boolean {
    const { keys, width } = this;
    for (let part = 0; part < width; part++) {
      const left = source[index * width + part];
      const right = keys[slot * width + part];
      if (left !== right) return left < right;
    }
    return false;
  }

  private put(slot: number, source: Float64Array, index: number): void {
    const { keys, width } = this;
    for (let part = 0; part < width; part++) keys[slot * width + part] = source[index * width + part];
  }
}
