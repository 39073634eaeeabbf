import type { NumberColumn } from "../../snapshot/manifest.ts";
import { CELL_ROWS, COMBINED_BY, FOLDS, OF_NOTHING, type Summary, summaryName } from "../../snapshot/summaries.ts";
import {
  type Entries,
  type Grouping,
  type Reader,
  type Runs,
  type Scope,
  touchesRows,
  type Visit,
} from "../scan/visit.ts";
import type { Stack } from "../workspace.ts";

type Kernel = (values: Float64Array, entries: Entries, out: Float64Array) => void;

/** As `FOLDS`, for values that lie apart. */
const KERNELS: Record<Summary, Kernel> = {
  count(values, { count, indexes, slots }, out): void {
    for (let at = 0; at < count; at++) {
      const value = values[indexes[at]];
      if (value === value) out[slots[at]]++;
    }
  },
  sum(values, { count, indexes, slots }, out): void {
    for (let at = 0; at < count; at++) {
      const value = values[indexes[at]];
      if (value === value) out[slots[at]] += value;
    }
  },
  min(values, { count, indexes, slots }, out): void {
    for (let at = 0; at < count; at++) {
      const value = values[indexes[at]];
      if (!(out[slots[at]] <= value) && value === value) out[slots[at]] = value;
    }
  },
  max(values, { count, indexes, slots }, out): void {
    for (let at = 0; at < count; at++) {
      const value = values[indexes[at]];
      if (!(out[slots[at]] >= value) && value === value) out[slots[at]] = value;
    }
  },
};

function foldRuns(summary: Summary, values: Float64Array, runs: Runs, out: Float64Array): void {
  const { count, starts, ends, slots } = runs;
  const fold = FOLDS[summary];
  for (let run = 0; run < count; run++) out[slots[run]] = fold(out[slots[run]], values, starts[run], ends[run]);
}

function countEntries({ count, slots }: Entries, out: Float64Array): void {
  for (let at = 0; at < count; at++) out[slots[at]]++;
}

/** The two additions don't wait for each other, so together they take little longer than one. */
function countAndSum(values: Float64Array, entries: Entries, counts: Float64Array, sums: Float64Array): void {
  const { count, indexes, slots } = entries;
  for (let at = 0; at < count; at++) {
    const value = values[indexes[at]];
    const slot = slots[at];
    counts[slot]++;
    if (value === value) sums[slot] += value;
  }
}

function countRuns({ count, starts, ends, slots }: Runs, out: Float64Array): void {
  for (let run = 0; run < count; run++) out[slots[run]] += ends[run] - starts[run];
}

function countCells(rows: Int32Array, { count, indexes, slots }: Entries, out: Float64Array): void {
  for (let at = 0; at < count; at++) out[slots[at]] += rows[indexes[at]];
}

/**
 * The additive aggregates of one scope and grouping. They read only cells unless a dimension lies outside those.
 * Each method returns an array at once, which is filled when `visits` are done.
 */
export class Totals {
  readonly visits: Visit[] = [];
  private readonly arrays = new Map<string, { summary: Summary; out: Float64Array }>();
  private readonly fromRows: boolean;
  /** The records, while no sum has taken over counting their entries. */
  private uncounted: Float64Array | undefined;

  constructor(
    private readonly scope: Scope,
    private readonly grouping: Grouping,
    private readonly stack: Stack,
    records?: Float64Array,
  ) {
    this.fromRows = touchesRows(scope, grouping.dimensions);
    if (records) this.arrays.set(CELL_ROWS, { summary: "count", out: records });
  }

  records(): Float64Array {
    const known = this.arrays.get(CELL_ROWS);
    if (known) return known.out;
    if (!this.fromRows) {
      return this.add(CELL_ROWS, "count", [CELL_ROWS], (out) => ({
        entries: (block, entries) => countCells(block.ints(CELL_ROWS), entries, out),
      }));
    }
    this.uncounted = this.add(CELL_ROWS, "count", [], (out) => ({
      entries: (_, entries) => this.uncounted && countEntries(entries, out),
      runs: (_, runs) => countRuns(runs, out),
    }));
    return this.uncounted;
  }

  count({ name, hasNull }: NumberColumn): Float64Array {
    return hasNull ? this.summary("count", name) : this.records();
  }

  summary(summary: Summary, column: string): Float64Array {
    const name = summaryName(summary, column);
    const known = this.arrays.get(name);
    if (known) return known.out;
    const read = this.fromRows ? column : name;
    const kernel = KERNELS[this.fromRows ? summary : COMBINED_BY[summary]];
    const records = summary === "sum" ? this.uncounted : undefined;
    if (records) this.uncounted = undefined;
    return this.add(name, summary, [read], (out) => ({
      entries: (block, entries) =>
        records ? countAndSum(block.floats(read), entries, records, out) : kernel(block.floats(read), entries, out),
      runs: (block, runs) => foldRuns(summary, block.floats(read), runs, out),
    }));
  }

  /** Once they are filled, puts together all groups but some, in a slot after the grouping's last. */
  addUpRest(ascendingSlots: number[]): void {
    const { slots } = this.grouping;
    for (const { summary, out } of this.arrays.values()) {
      const fold = FOLDS[COMBINED_BY[summary]];
      // A sum that overflowed both ways must not pass for NULL.
      if (summary === "sum") for (let slot = 0; slot < slots; slot++) if (Number.isNaN(out[slot])) out[slot] = Infinity;
      let start = 0;
      for (const end of [...ascendingSlots, slots]) {
        out[slots] = fold(out[slots], out, start, end);
        start = end + 1;
      }
    }
  }

  private add(key: string, summary: Summary, columns: string[], into: (out: Float64Array) => Reader): Float64Array {
    const { scope, grouping } = this;
    const out = this.stack.floats(grouping.slots + 1, OF_NOTHING[summary]);
    this.arrays.set(key, { summary, out });
    this.visits.push({ table: this.fromRows ? "rows" : "cells", scope, grouping, columns, open: () => into(out) });
    return out;
  }
}
