import type { Dataset } from "../../snapshot/dataset.ts";
import { LIMB_BASE } from "../../snapshot/manifest.ts";
import type { Lease } from "../scan-queue.ts";
import type { Stack } from "../workspace.ts";
import type { PagePlace } from "./page-place.ts";
import { RowColumns } from "./row-columns.ts";
import { Selection } from "./selection.ts";
import type { Block, Matchers } from "./visit.ts";

/** A column's buffer, which is filled when it is first asked for after a selection. */
interface Lazy<T> {
  values: T;
  fill(): void;
  turn: number;
}

/** The selected rows of one page at a time, packed together, so that all that follows is a plain loop over them. */
export class PackedRows implements Block {
  readonly columns: RowColumns;
  readonly selection: Selection;
  private readonly intColumns = new Map<string, Lazy<Int32Array>>();
  private readonly floatColumns = new Map<string, Lazy<Float64Array>>();
  private readonly stack: Stack;
  private turn = 0;

  /** `dimensions` can be asked for as ints, and `columns` as either. */
  constructor(
    private readonly data: Dataset,
    dimensions: string[],
    columns: string[],
    lease: Lease,
  ) {
    this.stack = lease.workspace.scratch;
    this.selection = new Selection(data.rowTable.pageRows, this.stack);
    const stored = [...dimensions, ...columns].flatMap((name) => (data.inCells(name) ? [] : this.limbsOf(name)));
    this.columns = new RowColumns(data, stored, lease);
    for (const name of dimensions) this.prepareInts(name);
    for (const name of columns) this.prepareFloats(name);
  }

  /** Returns how many rows pass. */
  filter(place: PagePlace, { cellMatchers, rowMatchers }: Matchers): number {
    this.turn++;
    this.selection.filter(place, cellMatchers, rowMatchers, this.columns);
    return this.selection.count;
  }

  choose(place: PagePlace, rows: ArrayLike<number>): void {
    this.turn++;
    this.selection.choose(place, rows);
  }

  ints(column: string): Int32Array {
    return this.current(this.intColumns.get(column) as Lazy<Int32Array>);
  }

  floats(column: string): Float64Array {
    return this.current(this.floatColumns.get(column) as Lazy<Float64Array>);
  }

  private current<T>(lazy: Lazy<T>): T {
    if (lazy.turn !== this.turn) lazy.fill();
    lazy.turn = this.turn;
    return lazy.values;
  }

  private limbsOf(name: string): string[] {
    return this.data.manifest.numbers.find((column) => column.name === name)?.limbs ?? [name];
  }

  private pack(name: string, out: Int32Array | Float64Array): void {
    this.selection.pack(this.columns.page(name, this.selection.place.page), out);
  }

  private prepareInts(name: string): void {
    if (this.intColumns.has(name)) return;
    const { selection } = this;
    const values = this.stack.ints(this.data.rowTable.pageRows);
    const fill = this.data.inCells(name)
      ? (): void => selection.spread(selection.place.cells.ints(name), values)
      : (): void => this.pack(name, values);
    this.intColumns.set(name, { values, fill, turn: 0 });
  }

  private prepareFloats(name: string): void {
    if (this.floatColumns.has(name)) return;
    const { selection } = this;
    const values = this.stack.floats(this.data.rowTable.pageRows);
    const ids = this.data.manifest.ids.find((column) => column.name === name);
    const limbs = this.limbsOf(name);
    let fill = (): void => this.pack(limbs[0], values);
    if (ids) {
      this.prepareInts(name);
      fill = (): void => idsToFloats(this.ints(name), ids.hasNull ? ids.size : -1, selection.count, values);
    } else if (limbs.length > 1) {
      for (const limb of limbs) this.prepareFloats(limb);
      fill = (): void =>
        joinLimbs(
          limbs.map((limb) => this.floats(limb)),
          selection.count,
          values,
        );
    }
    this.floatColumns.set(name, { values, fill, turn: 0 });
  }
}

function idsToFloats(ids: Int32Array, nullId: number, rows: number, out: Float64Array): void {
  if (nullId < 0) out.set(ids.subarray(0, rows));
  else for (let row = 0; row < rows; row++) out[row] = ids[row] === nullId ? Number.NaN : ids[row];
}

function joinLimbs(limbs: Float64Array[], rows: number, out: Float64Array): void {
  out.fill(0, 0, rows);
  for (const limb of limbs.toReversed())
    for (let row = 0; row < rows; row++) out[row] = out[row] * LIMB_BASE + limb[row];
}
