import { free } from "../../free.ts";
import type { Dataset } from "../../snapshot/dataset.ts";
import { CELL_ROWS, COMBINED_BY, summariseRuns, summaryOf } from "../../snapshot/summaries.ts";
import { passesAll } from "./select.ts";
import type { Block, Bucketing, Matcher } from "./visit.ts";

/** Merged cells take memory beside the stored ones, so they must be this many times fewer. */
const LEAST_GAIN = 4;

/** One segment's cells, from `from` up to `to`. */
export interface CellSpan {
  cells: Block;
  from: number;
  to: number;
}

export interface WantedSegment {
  segment: number;
  matchers: Matcher[];
}

type Column = Int32Array | Float64Array;

/** The cell table, as it is stored or with neighbours merged. */
interface Level {
  /** Each segment's first cell, and then the number of cells. */
  starts: number[];
  column(name: string): Promise<Column>;
}

/**
 * The fewest cells that serve each of some segments. Neighbours differ in the last cell dimension, usually the day.
 * They are merged as far as `axes` don't tell them apart, in each segment that no matcher cuts by that dimension.
 */
export async function cellSpans(
  data: Dataset,
  wanted: WantedSegment[],
  axes: Bucketing[],
  columns: string[],
): Promise<CellSpan[]> {
  const { cellDimensions, segments } = data.manifest;
  const last = cellDimensions.at(-1);
  const isCut = ({ segment, matchers }: WantedSegment): boolean =>
    matchers.some((matcher) => matcher.dimension === last && !passesAll(data, matcher, segments[segment]));
  const cut = wanted.map(isCut);
  const stored = storedLevel(data);
  const names = [...new Set(columns)];
  const own = axes.filter(({ dimension }) => dimension === last);
  const mayMerge = last !== undefined && own.every(({ buckets, grain }) => buckets && grain === own[0].grain);
  // Asked for together, the columns share their requests.
  const [merged] = await Promise.all([
    mayMerge && cut.includes(false) ? mergedLevel(data, stored, names, own[0]) : stored,
    cut.includes(true) && blockOf(stored, names),
  ]);
  const levels = cut.map((each) => (each ? stored : merged));
  const blocks = new Map<Level, Block>();
  for (const level of new Set(levels)) blocks.set(level, await blockOf(level, names));
  return levels.map((level, at) => {
    const { segment } = wanted[at];
    return { cells: blocks.get(level) as Block, from: level.starts[segment], to: level.starts[segment + 1] };
  });
}

/** The same for a scan of rows, which takes from the cells those `dimensions` and `columns` that they hold. */
export function spansOfRows(
  data: Dataset,
  wanted: WantedSegment[],
  axes: Bucketing[],
  dimensions: string[],
  columns: string[],
): Promise<CellSpan[]> {
  // A column's own value is read for each row, so no members of it may be merged.
  const toldApart = [...axes, ...columns.map((dimension) => ({ dimension }))];
  const inCells = [...dimensions, ...columns].filter((name) => data.inCells(name));
  return cellSpans(data, wanted, toldApart, [CELL_ROWS, ...inCells]);
}

async function blockOf(level: Level, names: string[]): Promise<Block> {
  const loaded = await Promise.all(names.map(level.column));
  const byName = new Map(names.map((name, index) => [name, loaded[index]]));
  return { ints: (name) => byName.get(name) as Int32Array, floats: (name) => byName.get(name) as Float64Array };
}

function storedLevel(data: Dataset): Level {
  const starts = [0];
  for (const { cells } of data.manifest.segments) starts.push(starts[starts.length - 1] + cells);
  return { starts, column: (name) => data.cellColumn(name) };
}

async function mergedLevel(data: Dataset, stored: Level, names: string[], axis?: Bucketing): Promise<Level> {
  const key = `merged/${axis?.grain ?? "whole"}`;
  const found = await data.cached(key, async () => {
    const { cellDimensions } = data.manifest;
    const cells = await blockOf(stored, [...new Set([...cellDimensions, ...names])]);
    const dimensions = cellDimensions.map(cells.ints);
    const value = findEnds(stored.starts, dimensions, axis?.buckets);
    return { value, bytes: value?.ends.byteLength ?? 0 };
  });
  if (!found) return stored;
  const { starts, ends } = found;
  const column = (name: string): Promise<Column> =>
    data.cached(`${key}/${name}`, async () => {
      const value = mergeColumn(name, await stored.column(name), ends);
      return { value, bytes: value.byteLength, free: () => free(value) };
    });
  return { starts, column };
}

/** The stored cell at which each merged one ends, unless they would be too many. */
function findEnds(
  storedStarts: number[],
  dimensions: Int32Array[],
  buckets: Int32Array | undefined,
): { starts: number[]; ends: Int32Array } | undefined {
  const last = dimensions[dimensions.length - 1];
  const changes = new Int32Array(last.length + 1);
  for (const ids of dimensions.slice(0, -1)) markChanges(ids, changes);
  if (buckets) {
    for (let cell = 1; cell < last.length; cell++) changes[cell] |= buckets[last[cell]] ^ buckets[last[cell - 1]];
  }
  const starts = [0];
  let count = 0;
  for (let segment = 1; segment < storedStarts.length; segment++) {
    const end = storedStarts[segment];
    // The ends overwrite marks that have been read.
    for (let cell = storedStarts[segment - 1] + 1; cell < end; cell++) if (changes[cell]) changes[count++] = cell;
    changes[count++] = end;
    starts.push(count);
  }
  const found = LEAST_GAIN * count <= last.length ? { starts, ends: changes.slice(0, count) } : undefined;
  free(changes);
  return found;
}

function markChanges(ids: Int32Array, changes: Int32Array): void {
  for (let cell = 1; cell < ids.length; cell++) changes[cell] |= ids[cell] ^ ids[cell - 1];
}

/** Of the last dimension, any one member can stand for those that are merged. */
function mergeColumn(name: string, stored: Column, ends: Int32Array): Column {
  if (name === CELL_ROWS) return addRows(stored as Int32Array, ends);
  if (stored instanceof Int32Array) return ends.map((end) => stored[end - 1]);
  const merged = new Float64Array(ends.length);
  summariseRuns(COMBINED_BY[summaryOf(name)], stored, ends, merged);
  return merged;
}

function addRows(rows: Int32Array, ends: Int32Array): Int32Array {
  const merged = new Int32Array(ends.length);
  for (let run = 0, cell = 0; run < ends.length; run++) while (cell < ends[run]) merged[run] += rows[cell++];
  return merged;
}
