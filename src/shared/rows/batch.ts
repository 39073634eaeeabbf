import { type Block, type Scope, splitMatchers } from "../engine/scan/visit.ts";
import type { Lease } from "../engine/scan-queue.ts";
import { decimalText, numberOrText, POWERS_OF_TEN } from "../model/decimal.ts";
import { memberValue } from "../model/members.ts";
import type { Value } from "../model/query.ts";
import type { Dataset } from "../snapshot/dataset.ts";
import { LIMB_BASE, limbsToUnits } from "../snapshot/manifest.ts";
import type { RowColumn } from "./columns.ts";
import { walk } from "./cursor.ts";

/** A column's value in a row of a batch. */
export type ValueAt = (row: number) => Value;

/** Below this, a decimal comes back from a double with the same digits. */
const EXACT_UNITS = 1e15;

/** A number as it is stored, or NaN for NULL. It is exact below 2 ** 53. */
export function unitsAt(limbs: Float64Array[], row: number): number {
  let units = 0;
  for (let limb = limbs.length - 1; limb >= 0; limb--) units = units * LIMB_BASE + limbs[limb][row];
  return units;
}

/** The ids of some rows, each once and ascending, without NULL. It is a view of `out`. */
export function distinctIds(rowIds: Float64Array, out: Int32Array): Int32Array {
  let count = 0;
  for (let row = 0; row < rowIds.length; row++) if (rowIds[row] >= 0) out[count++] = rowIds[row];
  out.subarray(0, count).sort();
  let kept = 0;
  for (let at = 0; at < count; at++) if (kept === 0 || out[at] !== out[kept - 1]) out[kept++] = out[at];
  return out.subarray(0, kept);
}

export function numbersAt(limbs: Float64Array[], scale: number | null): ValueAt {
  return (row) => {
    const units = unitsAt(limbs, row);
    if (Number.isNaN(limbs[0][row])) return null;
    if (scale === null) return units;
    if (Math.abs(units) < EXACT_UNITS && scale <= 22) return units / POWERS_OF_TEN[scale];
    return numberOrText(decimalText({ units: limbsToUnits(limbs, row), scale }));
  };
}

/** Some records as they are stored, copied out of their pages. It is filled again and again. */
export class Batch {
  count = 0;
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
    for await (const { rows, place, first } of walk(scope, { parts: this.parts, wants, frugal: true }, this.lease)) {
      const from = next;
      while (next < order.length && positions[order[next]] < first + place.rows) next++;
      if (next === from) continue;
      const here = order.subarray(from, next);
      rows.choose(
        place,
        here.map((row) => positions[row] - first),
      );
      for (const [part, out] of this.stored) {
        const values = rows.floats(part);
        for (let at = 0; at < here.length; at++) out[here[at]] = values[at];
      }
    }
    this.count = positions.length;
  }

  /** Fills it with all of a scope's records in turn, and stops each time that it is full or they are over. */
  async *fillFrom(scope: Scope): AsyncGenerator<void> {
    this.count = 0;
    const matchers = splitMatchers(scope);
    for await (const { rows, place } of walk(scope, { parts: this.parts, frugal: true }, this.lease)) {
      for (let from = 0, count = rows.filter(place, matchers); from < count; ) {
        from = this.append(rows, from, count);
        if (this.count < this.capacity) continue;
        yield;
        this.count = 0;
      }
    }
    if (this.count > 0) yield;
  }

  /** A column's stored values, in arrays that each filling reuses. */
  partsOf({ parts }: RowColumn): Float64Array[] {
    return parts.map((part) => this.stored.get(part) as Float64Array);
  }

  /** One for each column, valid until it is filled again. `onText` sees each member once, and may throw. */
  async values(onText?: (text: string) => void): Promise<ValueAt[]> {
    const values: ValueAt[] = [];
    for (const column of this.columns) {
      const { stored, parts, scale = null } = column;
      const limbs = this.partsOf(column);
      const [ids] = limbs;
      if (stored === "numbers") values.push(numbersAt(limbs, scale));
      else if (stored === "standIns") values.push((row) => (Number.isNaN(ids[row]) ? null : ids[row] + 1));
      else values.push(await this.membersAt(parts[0], ids, onText));
    }
    return values;
  }

  private async membersAt(name: string, ids: Float64Array, onText?: (text: string) => void): Promise<ValueAt> {
    const dictionary = this.data.dictionary(name);
    const members = new Map<number, Value>();
    const wanted = distinctIds(ids.subarray(0, this.count), new Int32Array(this.count));
    await dictionary.forEach((member, id) => {
      const text = member.text();
      this.lease.renew();
      onText?.(text);
      members.set(id, memberValue(text, dictionary.kind));
    }, wanted);
    this.lease.renew();
    return (row) => (Number.isNaN(ids[row]) ? null : (members.get(ids[row] | 0) ?? null));
  }

  /** Takes as many of the rows from `from` up to `to` as fit, and returns the next. */
  private append(block: Block, from: number, to: number): number {
    const end = Math.min(to, from + this.capacity - this.count);
    for (const [part, out] of this.stored) out.set(block.floats(part).subarray(from, end), this.count);
    this.count += end - from;
    return end;
  }
}
