import { type DatasetView, termsOf } from "../../shared/compile/view.ts";
import type { RecordColumn } from "../../shared/snapshot/records.ts";

/** The columns that measures only count. They ship as ids, which could pass for the source's own numbers. */
export function standIns({ measures }: DatasetView, columns: RecordColumn[]): string[] {
  const valued = measures
    .flatMap(({ formula }) => termsOf(formula))
    .filter(({ agg }) => agg !== "count" && agg !== "count_distinct")
    .flatMap(({ column }) => [column, `${column}_value`]);
  return columns.filter(({ name, scale }) => scale === 0 && !valued.includes(name)).map(({ name }) => name);
}
