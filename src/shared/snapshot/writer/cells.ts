import { free } from "../../free.ts";
import type { Table, TableColumn } from "../../parquet/table.ts";
import { CELL_ROWS, type Summary, summariseRuns, summaryName } from "../summaries.ts";
import type { Output } from "./output.ts";

/** Builds the cell table, a segment at a time: a row for each run of equal cell dimensions. */
export class Cells {
  private readonly columns = new Map<string, { column: TableColumn; values: Int32Array | Float64Array }>();
  private first = 0;
  private ends: Int32Array = new Int32Array(0);

  constructor(private readonly capacity: number) {}

  /** Moves on to a segment whose cells end at these rows. */
  startSegment(ends: Int32Array): void {
    this.first += this.ends.length;
    this.ends = ends;
    if (this.first + ends.length > this.capacity) throw new Error("More cells than the layout allows for");
    const rows = this.column(CELL_ROWS, "int", false);
    for (let cell = 0; cell < ends.length; cell++) rows[cell] = ends[cell] - (cell > 0 ? ends[cell - 1] : 0);
  }

  addDimension(name: string, ids: Int32Array): void {
    const out = this.column(name, "int", false);
    for (let cell = 0; cell < this.ends.length; cell++) out[cell] = ids[this.ends[cell] - 1];
  }

  /** `values` has NaN for NULL. */
  addSummary(summary: Summary, name: string, values: Float64Array): void {
    const out = this.column(summaryName(summary, name), "double", summary === "min" || summary === "max");
    summariseRuns(summary, values, this.ends, out as Float64Array);
  }

  async write(output: Output, pageRows: number): Promise<Table> {
    if (this.columns.size === 0) this.column(CELL_ROWS, "int", false);
    const count = this.first + this.ends.length;
    const columns = [...this.columns.values()].map(({ column, values }) => {
      const filled = values.subarray(0, count);
      const fitsInts = filled.every(
        (value: number) => (value | 0) === value || (column.optional && Number.isNaN(value)),
      );
      return { column: fitsInts ? { ...column, type: "int" as const } : column, values: filled };
    });
    const table = output.table(
      "cells",
      columns.map(({ column }) => column),
      pageRows,
    );
    if (count > 0) for (const { values } of columns) await table.append(values);
    this.dispose();
    return table.finish();
  }

  dispose(): void {
    for (const { values } of this.columns.values()) free(values);
    this.columns.clear();
  }

  /** The part of a column that is this segment's. */
  private column(name: string, type: "int" | "double", optional: boolean): Int32Array | Float64Array {
    let entry = this.columns.get(name);
    if (!entry) {
      const values = type === "int" ? new Int32Array(this.capacity) : new Float64Array(this.capacity);
      entry = { column: { name, type, optional }, values };
      this.columns.set(name, entry);
    }
    return entry.values.subarray(this.first);
  }
}
