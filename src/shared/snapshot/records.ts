import { KIND_OF } from "../compile/columns.ts";
import type { Extract } from "../compile/extract.ts";

/**
 * The result columns whose values a reader can get from an extract's rows. A listing holds the numbers that measures
 * read; a table in the page also gives away the text that they read. A column that is only counted ships as ids.
 */
export function exposedColumns({ dimensions, columns, inFile }: Extract): string[] {
  const leaving = columns.filter(({ type, aggregates, detail }) => {
    const isRead = aggregates.some((agg) => agg !== "count" && agg !== "count_distinct");
    return detail !== undefined || (isRead && (inFile || KIND_OF[type] === "number"));
  });
  return [...new Set([...dimensions, ...leaving].map(({ column }) => column))];
}
