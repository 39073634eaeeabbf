import { CELL_ROWS } from "../../snapshot/summaries.ts";
import type { CellSpan } from "./cells.ts";
import type { Block } from "./visit.ts";

/** Where a page lies among the rows and the cells. */
export interface PagePlace {
  page: number;
  rows: number;
  cells: Block;
  firstCell: number;
  endCell: number;
  /** For each cell from `firstCell`, the row of the page at which it starts; then the page's length. */
  bounds: Int32Array;
}

/** The pages of a segment of `rows`. They share `bounds`, which is one longer than a page. */
export function* placesOf({ cells, from }: CellSpan, rows: number, bounds: Int32Array): Generator<PagePlace> {
  const cellRows = cells.ints(CELL_ROWS);
  const pageRows = bounds.length - 1;
  let cell = from;
  let rest = cellRows[cell];
  for (let page = 0; page * pageRows < rows; page++) {
    const length = Math.min(pageRows, rows - page * pageRows);
    if (rest === 0) rest = cellRows[++cell];
    const firstCell = cell;
    const count = writeBounds(cellRows, cell, rest, length, bounds);
    cell += count - 1;
    rest = bounds[count] - length;
    bounds[count] = length;
    yield { page, rows: length, cells, firstCell, endCell: cell + 1, bounds };
  }
}

/** Writes where cells end, the first at `end`, until one reaches `rows`. Returns their count. */
function writeBounds(cellRows: Int32Array, first: number, end: number, rows: number, bounds: Int32Array): number {
  let cells = 1;
  for (; end < rows; end += cellRows[first + cells++]) bounds[cells] = end;
  bounds[cells] = end;
  return cells;
}
