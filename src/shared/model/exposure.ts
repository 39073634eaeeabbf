import { KIND_OF } from "./column-type.ts";
import type { Extract } from "./extract.ts";
import { COUNTS, type View } from "./view.ts";

/** The result columns of a dataset whose rows a reader can get. */
export interface Exposure {
  dataset: string;
  columns: string[];
}

export function exposuresOf({ datasets }: View, extracts: Extract[]): Exposure[] {
  return extracts
    .filter(({ table }) => datasets.some(({ tables, exposesRecords }) => exposesRecords && tables.rows === table))
    .map((extract) => ({ dataset: extract.dataset, columns: exposedColumns(extract) }));
}

/**
 * A listing holds the numbers that measures read; a table in the page also gives away the text that they read.
 * A column that is only counted ships as ids.
 */
function exposedColumns({ dimensions, columns, inFile }: Extract): string[] {
  const leaving = columns.filter(({ type, aggregates, detail }) => {
    const isRead = aggregates.some((agg) => !COUNTS.includes(agg));
    return detail !== undefined || (isRead && (inFile || KIND_OF[type] === "number"));
  });
  return [...new Set([...dimensions, ...leaving].map(({ column }) => column))];
}
