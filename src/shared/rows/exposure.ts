import { KIND_OF } from "../compile/columns.ts";
import type { Extract, ExtractColumn } from "../compile/extract.ts";
import type { DatasetView, View } from "../compile/view.ts";

/** Whether a reader may list a dataset's records. */
export function exposesRows({ tiles }: View, { key, exposesRecords }: DatasetView): boolean {
  return exposesRecords || tiles.some((tile) => "drill" in tile && tile.drill === key);
}

/** A listing holds numbers that measures read. A table in the page also gives away text that they read. */
function leaves({ type, aggregates, detail }: ExtractColumn, inFile: boolean): boolean {
  const isRead = aggregates.some((agg) => agg !== "count" && agg !== "count_distinct");
  return detail !== undefined || (isRead && (inFile || KIND_OF[type] === "number"));
}

/** By dataset, the result columns whose values a reader can get, record by record. */
export function exposedColumns(view: View, extracts: Extract[]): Record<string, string[]> {
  const exposed = extracts.filter(({ table, cellsOnly }) =>
    view.datasets.some((dataset) => !cellsOnly && dataset.tables.rows === table && exposesRows(view, dataset)),
  );
  return Object.fromEntries(
    exposed.map(({ dataset, dimensions, columns, inFile }) => {
      const all = [...dimensions, ...columns.filter((column) => leaves(column, inFile))];
      return [dataset, [...new Set(all.map(({ column }) => column))]];
    }),
  );
}
