import type { MatrixTile } from "../../compile/grid-view.ts";
import { MAX_LIMIT } from "../../engine/budgets.ts";
import type { Query, Result, Value } from "../../engine/query.ts";
import { type Field, fieldOf, measureOf } from "../fields.ts";
import { cutNote, isCut } from "../markup.ts";
import type { PageContext } from "../tile.ts";
import { axisOf, axisSort, figuresOf, GAPPED } from "./axis.ts";
import { narrowedTo } from "./narrow.ts";

const DEFAULT_ROWS = 100;
const MAX_COLUMNS = 60;
/** So many cells are asked for however few rows are shown, which spares most matrices a second request. */
const MIN_CELLS = 2000;

export interface MatrixData {
  rows: Value[];
  cols: Value[];
  /** Undefined: a limit left it out of the results, so it is not known. */
  cell(row: Value, col: Value): Value | undefined;
  rowTotal?(row: Value): Value;
  colTotal?(col: Value): Value;
  total?: Value;
  notes: (string | false)[];
}

export function matrixFields({ rows, cols, dataset }: MatrixTile, { view }: PageContext): Field[] {
  return [rows, cols].map((name) => fieldOf(view, name, dataset));
}

function hasTotals({ subtotals }: MatrixTile, of: "row" | "col"): boolean {
  return subtotals === of || subtotals === "both";
}

export function matrixQueries(tile: MatrixTile, page: PageContext): Query[] {
  const { dataset, limit = DEFAULT_ROWS } = tile;
  const measures = [tile.measure];
  const [rows, cols] = matrixFields(tile, page);
  const axis = (field: Field, of: "row" | "col", most: number): Query => ({
    dataset,
    by: [field.name],
    measures: hasTotals(tile, of) ? measures : [],
    sort: axisSort(field),
    limit: most,
  });
  return [
    {
      dataset,
      measures,
      by: [rows.name, cols.name],
      sort: axisSort(rows),
      limit: Math.min(Math.max(limit * MAX_COLUMNS + 1, MIN_CELLS), MAX_LIMIT),
    },
    axis(rows, "row", limit),
    axis(cols, "col", MAX_COLUMNS),
    ...(tile.subtotals === "both" ? [{ dataset, measures }] : []),
  ];
}

/** The results by name. Rows are cut to as many as one result can hold the cells of. */
function matrixResults(
  tile: MatrixTile,
  [cells, allRows, cols, ...rest]: Result[],
): Record<"cells" | "rows" | "cols", Result> & { total?: Result; shownCells?: Result } {
  const rows = { ...allRows, rows: allRows.rows.slice(0, Math.floor(MAX_LIMIT / Math.max(cols.rows.length, 1))) };
  const total = tile.subtotals === "both" ? rest.shift() : undefined;
  return { cells, rows, cols, total, shownCells: rest[0] };
}

/** Cells come row by row, so a cut result lacks some of its last row's, and those of all rows after it. */
function unfinishedRows(cells: Result, rows: Result, { key }: Field): Set<Value> {
  if (!isCut(cells)) return new Set();
  const finished = new Set(cells.rows.map((row) => row[key]));
  finished.delete(cells.rows[cells.rows.length - 1][key]);
  return new Set(rows.rows.map((row) => row[key]).filter((member) => !finished.has(member)));
}

/** The cells on show, if those of columns that are not shown crowded them out of the first result. */
export function matrixFollowUp(tile: MatrixTile, results: Result[], page: PageContext): Query[] {
  const { cells, rows, cols } = matrixResults(tile, results);
  const fields = matrixFields(tile, page);
  if (unfinishedRows(cells, rows, fields[0]).size === 0) return [];
  const shown = [rows, cols].map((axis, side) => ({
    field: fields[side],
    members: axis.rows.map((row) => row[fields[side].key]),
  }));
  const { dataset, measure } = tile;
  return [{ dataset, measures: [measure], by: [tile.rows, tile.cols], filters: narrowedTo(shown, page) }];
}

export function matrixData(tile: MatrixTile, results: Result[], page: PageContext): MatrixData {
  const { cells, rows, cols, total, shownCells } = matrixResults(tile, results);
  const fields = matrixFields(tile, page);
  const [rowField, colField] = fields;
  const measure = measureOf(page.view, tile.measure, tile.dataset);
  const unfinished = shownCells ? new Set() : unfinishedRows(cells, rows, rowField);
  const figure = figuresOf(shownCells ?? cells, fields, measure);
  const [down, across] = [axisOf(rows.rows, rowField, page), axisOf(cols.rows, colField, page)];
  const cut = (result: Result, { kind }: Field, noun: string): string | false => {
    const note = cutNote(result, kind === "date" ? "latest" : "first", page.view.locale);
    return note && `${note} ${noun}.`;
  };
  const totalsCoverMore =
    (isCut(rows) && hasTotals(tile, "col")) || (isCut(cols) && hasTotals(tile, "row")) ? "Totals cover them all." : "";
  return {
    rows: down.members,
    cols: across.members,
    cell: (row, col) => (unfinished.has(row) ? undefined : figure(row, col)),
    rowTotal: hasTotals(tile, "row") ? figuresOf(rows, [rowField], measure) : undefined,
    colTotal: hasTotals(tile, "col") ? figuresOf(cols, [colField], measure) : undefined,
    total: total?.rows[0]?.[tile.measure],
    notes: [
      [cut(rows, rowField, "rows"), cut(cols, colField, "columns"), totalsCoverMore].filter(Boolean).join(" "),
      (down.gapped || across.gapped) && GAPPED,
      unfinished.size > 0 && "Values shown as ? are not loaded.",
    ],
  };
}
