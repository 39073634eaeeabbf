import type { MatrixTile } from "../../model/grid-view.ts";
import type { Query, Result, Value } from "../../model/query.ts";
import { MAX_LIMIT } from "../../model/query.ts";
import { type Field, fieldOf, measureOf } from "../fields.ts";
import { cutNote } from "../markup.ts";
import { figureFinder, isCut } from "../results.ts";
import type { PageContext } from "../tile.ts";
import { axisOf, axisSort, GAPPED } from "./axis.ts";

const DEFAULT_ROWS = 100;
const MAX_COLUMNS = 60;

export interface MatrixData {
  rows: Value[];
  cols: Value[];
  cell(row: Value, col: Value): Value;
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
    axis(rows, "row", limit),
    axis(cols, "col", MAX_COLUMNS),
    { dataset, measures, by: [rows.name, cols.name], sort: axisSort(rows), within: [{ back: 2 }, { back: 1 }] },
    ...(tile.subtotals === "both" ? [{ dataset, measures }] : []),
  ];
}

export function matrixData(tile: MatrixTile, results: Result[], page: PageContext): MatrixData {
  const [allRows, cols, cells, total] = results;
  // Cells come row by row, so one result holds all those of this many rows.
  const rows = { ...allRows, rows: allRows.rows.slice(0, Math.floor(MAX_LIMIT / Math.max(cols.rows.length, 1))) };
  const fields = matrixFields(tile, page);
  const [rowField, colField] = fields;
  const measure = measureOf(page.view, tile.measure, tile.dataset);
  const figure = figureFinder(cells, fields, measure);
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
    cell: figure,
    rowTotal: hasTotals(tile, "row") ? figureFinder(rows, [rowField], measure) : undefined,
    colTotal: hasTotals(tile, "col") ? figureFinder(cols, [colField], measure) : undefined,
    total: total?.rows[0]?.[tile.measure],
    notes: [
      [cut(rows, rowField, "rows"), cut(cols, colField, "columns"), totalsCoverMore].filter(Boolean).join(" "),
      (down.gapped || across.gapped) && GAPPED,
    ],
  };
}
