import type { Value } from "../engine/query.ts";
import type { Block, Scope } from "../engine/scan/visit.ts";
import type { Lease } from "../engine/scan-queue.ts";
import type { Dataset } from "../snapshot/dataset.ts";
import { decimalText, numberOrText, POWERS_OF_TEN } from "../snapshot/decimal.ts";
import { LIMB_BASE, limbsToUnits } from "../snapshot/manifest.ts";
import { memberValue } from "../snapshot/members.ts";
import type { RowColumn } from "./columns.ts";
import { walk } from "./cursor.ts";

/** A column's value in a row of a batch. */
export type ValueAt = (row: number) => Value;

/** Below this, a decimal comes back from a double with the same digits. */
const EXACT_UNITS = 1e15;

const FEW_MEMBERS = { count: 32_768, bytes: 2 ** 19 };

export function hasFewMembers(data: Dataset, name: string): boolean {
  const { size, dictionary } = data.ids(name);
  return size <= FEW_MEMBERS.count && (dictionary?.bytes ?? 0) <= FEW_MEMBERS.bytes;
}

function numbersAt(limbs: Float64Array[], scale: number | null): ValueAt {
  return (row) => {
    let units = 0;
    for (let limb = limbs.length - 1; limb >= 0; limb--) units = units * LIMB_BASE + limbs[limb][row];
    if (Number.isNaN(limbs[0][row])) return null;
    if (scale === null) return units;
    if (Math.abs(units) < EXACT_UNITS && scale <= 22) return units / POWERS_OF_TEN[scale];
    return numberOrText(decimalText({ units: limbsToUnits(limbs, row), scale }));
  };
}

/** Some records as they are stored, copied out of their pages. It is filled again and again. */
export class Batch {
  count = 0;
  /** By column, where they are few enough to keep from one filling to the next. */
  private readonly members = new Map<string, Map<number, Value>>();
  private readonly parts: string[];
  private readonly stored: Map<string, Float64Array>;

  constructor(
    private readonly data: Dataset,
    private readonly columns: RowColumn[],
    readonly capacity: number,
    private readonly lease: Lease,
  ) {
    this.parts = columns.flatMap(({ parts }) => parts);
    this.stored = new Map(this.parts.map((part) => [part, lease.workspace.state.floats(capacity)]));
  }

  /** Fills it with the records at these positions, in their order. */
  async gather(positions: Int32Array): Promise<void> {
    const order = Int32Array.from(positions.keys()).sort((left, right) => positions[left] - positions[right]);
    const wants = (first: number, end: number): boolean => positions.some((each) => each >= first && each < end);
    const scope = { data: this.data, matchers: [] };
    let next = 0;
    for await (const { block, first, rows } of walk(scope, { parts: this.parts, wants, frugal: true }, this.lease)) {
      const from = next;
      while (next < order.length && positions[order[next]] < first + rows) next++;
      if (next === from) continue;
      for (const [part, out] of this.stored) {
        const values = block.floats(part);
        for (const row of order.subarray(from, next)) out[row] = values[positions[row] - first];
      }
    }
    this.count = positions.length;
  }

  /** Fills it with all of a scope's records in turn, and stops each time that it is full or they are over. */
  async *fillFrom(scope: Scope): AsyncGenerator<void> {
    this.count = 0;
    for await (const { block, passing } of walk(scope, { parts: this.parts, frugal: true }, this.lease)) {
      for (let rows = passing(); rows.length > 0; ) {
        rows = rows.subarray(this.append(block, rows));
        if (this.count < this.capacity) continue;
        yield;
        this.count = 0;
      }
    }
    if (this.count > 0) yield;
  }

  /** One for each column, valid until it is filled again. `onText` sees each member once, and may throw. */
  async values(onText?: (text: string) => void): Promise<ValueAt[]> {
    const values: ValueAt[] = [];
    for (const { stored, parts, scale = null } of this.columns) {
      const limbs = parts.map((part) => (this.stored.get(part) as Float64Array).subarray(0, this.count));
      const [ids] = limbs;
      if (stored === "numbers") values.push(numbersAt(limbs, scale));
      else if (stored === "standIns") values.push((row) => (Number.isNaN(ids[row]) ? null : ids[row] + 1));
      else values.push(await this.membersAt(parts[0], ids, onText));
    }
    return values;
  }

  private async membersAt(name: string, ids: Float64Array, onText?: (text: string) => void): Promise<ValueAt> {
    const dictionary = this.data.dictionary(name);
    const members = this.members.get(name) ?? new Map<number, Value>();
    if (hasFewMembers(this.data, name)) this.members.set(name, members);
    const unknown = new Set<number>();
    for (let row = 0; row < ids.length; row++)
      if (ids[row] >= 0 && !members.has(ids[row] | 0)) unknown.add(ids[row] | 0);
    await dictionary.pick(unknown, (text, id) => {
      this.lease.renew();
      onText?.(text);
      members.set(id, memberValue(text, dictionary.kind));
    });
    this.lease.renew();
    return (row) => (Number.isNaN(ids[row]) ? null : (members.get(ids[row] | 0) ?? null));
  }

  /** Returns how many of the rows fitted. */
  private append(block: Block, rows: Int32Array): number {
    const taken = Math.min(rows.length, this.capacity - this.count);
    for (const [part, out] of this.stored) {
      const values = block.floats(part);
      for (let at = 0; at < taken; at++) out[this.count + at] = values[rows[at]];
    }
    this.count += taken;
    return taken;
  }
}
