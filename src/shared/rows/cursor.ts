import { loadCells } from "../engine/scan/pass.ts";
import { readSegments } from "../engine/scan/read-ahead.ts";
import { type PagePlace, RowPage } from "../engine/scan/row-page.ts";
import { mayHold, selectRange } from "../engine/scan/select.ts";
import type { Block, Scope } from "../engine/scan/visit.ts";
import type { Lease } from "../engine/scan-queue.ts";
import { pacer } from "../pace.ts";
import { CELL_ROWS } from "../snapshot/manifest.ts";

/** A page of the row table. A record's position in that table is its identity, and breaks every tie. */
export interface Stop {
  block: Block;
  /** The position of its first row. */
  first: number;
  rows: number;
  /** The rows that pass the filters, valid until the next stop. */
  passing(): Int32Array;
}

export interface Walk {
  /** The stored columns that will be asked of each block. */
  parts: string[];
  /** Whether to read the segment that holds these positions. */
  wants?(first: number, end: number): boolean;
  backwards?: boolean;
  /** Reads nothing ahead, for a walk that may be kept waiting. */
  frugal?: boolean;
}

function* placesOf(cellRows: Int32Array, cell: number, rows: number, bounds: Int32Array): Generator<PagePlace> {
  const pageRows = bounds.length - 1;
  for (let page = 0, start = 0, cellEnd = cellRows[cell]; start < rows; page++, start += pageRows) {
    const end = Math.min(start + pageRows, rows);
    if (cellEnd === start) cellEnd += cellRows[++cell];
    const firstCell = cell;
    for (; cellEnd < end; cellEnd += cellRows[++cell]) bounds[cell - firstCell + 1] = cellEnd - start;
    bounds[cell - firstCell + 1] = end - start;
    yield { page, rows: end - start, firstCell, endCell: cell + 1, bounds };
  }
}

/** Stops at each page of the segments that may hold a scope's records. Unlike a pass, it goes at its caller's pace. */
export async function* walk(scope: Scope, how: Walk, { workspace, renew }: Lease): AsyncGenerator<Stop> {
  const { data, matchers } = scope;
  if (data.manifest.rows === 0) return;
  const { scratch } = workspace;
  const mark = scratch.used;
  const dimensions = matchers.map(({ dimension }) => dimension);
  const cells = await loadCells(data, [
    CELL_ROWS,
    ...[...dimensions, ...how.parts].filter((name) => data.inCells(name)),
  ]);
  renew();
  const block = new RowPage(data, cells, scratch, dimensions, how.parts);
  const selected = scratch.ints(data.rowTable.pageRows);
  const bounds = scratch.ints(selected.length + 1);

  const planned: { index: number; first: number; firstCell: number; rows: number }[] = [];
  let [first, firstCell] = [0, 0];
  for (const [index, segment] of data.manifest.segments.entries()) {
    const { rows } = segment;
    if (mayHold(scope, segment) && (how.wants?.(first, first + rows) ?? true)) {
      planned.push({ index, first, firstCell, rows });
    }
    first += rows;
    firstCell += segment.cells;
  }
  if (how.backwards) planned.reverse();

  const pace = pacer();
  for (const run of how.frugal ? planned.map((each) => [each]) : [planned]) {
    const indexes = run.map(({ index }) => index);
    let next = 0;
    for await (const chunks of readSegments(data, indexes, block.stored)) {
      await pace();
      renew();
      const segment = run[next++];
      for (const place of placesOf(cells.ints(CELL_ROWS), segment.firstCell, segment.rows, bounds)) {
        block.moveTo(segment.index, chunks, place);
        const passing = (): Int32Array => selected.subarray(0, selectRange(block, matchers, 0, place.rows, selected));
        yield { block, first: segment.first + place.page * selected.length, rows: place.rows, passing };
      }
    }
  }
  scratch.used = mark;
}
