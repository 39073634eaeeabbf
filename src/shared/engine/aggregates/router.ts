import type { Entries, Runs } from "../scan/visit.ts";
import { aligned, type Stack } from "../workspace.ts";

/** Doubles, where NULL is NaN, or ids, where it has one of its own. */
export type Values = Float64Array | Int32Array;

export interface Taker {
  take(values: Values, start: number, end: number): void;
}

/** A slot's cursor is where its next listed value goes, or this, or below this the index of its takers. */
export const SKIPPED = -1;

/** All trays together hold as many values as this many pages. */
const TRAY_PAGES = 2;

/** Where one pass puts each group's values: in its part of a list, or to takers of its own. */
export interface Routes {
  cursors: Int32Array;
  list: Float64Array;
  takers: Taker[][];
}

export function routeRuns(values: Values, { count, starts, ends, slots }: Runs, routes: Routes): void {
  const { cursors, list, takers } = routes;
  for (let run = 0; run < count; run++) {
    let cursor = cursors[slots[run]];
    if (cursor > SKIPPED) {
      for (let row = starts[run], end = ends[run]; row < end; row++) {
        const value = values[row];
        if (value === value) list[cursor++] = value;
      }
      cursors[slots[run]] = cursor;
    } else if (cursor < SKIPPED) {
      const own = takers[SKIPPED - 1 - cursor];
      for (let at = 0; at < own.length; at++) own[at].take(values, starts[run], ends[run]);
    }
  }
}

/** For groups whose rows lie apart. A call for each row would be most of the scan, so each taker's values wait in a tray. */
export class EntryRouter {
  private readonly floats: Float64Array;
  private readonly ints: Int32Array;
  private trays: Values;
  /** A power of two. */
  private readonly trayLength: number;
  /** Where each tray's next value goes. */
  private readonly places: Int32Array;

  constructor(
    private readonly routes: Routes,
    pageRows: number,
    scratch: Stack,
  ) {
    const { length } = routes.takers;
    this.floats = scratch.floats(Math.max(length, TRAY_PAGES * pageRows));
    this.ints = new Int32Array(this.floats.buffer, this.floats.byteOffset, this.floats.length);
    this.trays = this.floats;
    this.trayLength = 1 << (31 - Math.clz32(this.floats.length / Math.max(1, length)));
    this.places = scratch.ints(length);
    for (let tray = 0; tray < length; tray++) this.places[tray] = tray * this.trayLength;
  }

  static bytes(pageRows: number, takers: number): number {
    return 8 * Math.max(takers, TRAY_PAGES * pageRows) + aligned(4 * takers);
  }

  route(values: Values, entries: Entries): void {
    this.trays = values instanceof Int32Array ? this.ints : this.floats;
    for (let at = this.fill(values, entries, 0); at < entries.count; at = this.fill(values, entries, at + 1))
      this.empty(SKIPPED - 1 - this.routes.cursors[entries.slots[at]]);
  }

  /** Hands over what is left in the trays. */
  flush(): void {
    for (let tray = 0; tray < this.places.length; tray++) this.empty(tray);
  }

  /** Goes on from an entry, and returns the one that filled a tray, or their count. */
  private fill(values: Values, { count, indexes, slots }: Entries, at: number): number {
    const { trays, places } = this;
    const { cursors, list } = this.routes;
    const last = this.trayLength - 1;
    for (; at < count; at++) {
      const cursor = cursors[slots[at]];
      const value = values[indexes[at]];
      if (cursor < SKIPPED) {
        const place = places[SKIPPED - 1 - cursor]++;
        trays[place] = value;
        if ((place & last) === last) break;
      } else if (cursor > SKIPPED && value === value) list[cursors[slots[at]]++] = value;
    }
    return at;
  }

  private empty(tray: number): void {
    const start = tray * this.trayLength;
    for (const taker of this.routes.takers[tray]) taker.take(this.trays, start, this.places[tray]);
    this.places[tray] = start;
  }
}
