import type { StatementFacts } from "../../lineage/facts.ts";
import { excerpt } from "../../lineage/facts.ts";
import { traceStatement } from "../../lineage/tracer.ts";
import { KIND_OF } from "../../model/column-type.ts";
import { quote } from "../../suggest.ts";
import { type Columns, columnsNamed } from "../columns.ts";
import type { Findings } from "../findings.ts";
import type { Scope } from "../scope.ts";
import { flawMessage } from "./messages.ts";

/** What a measure is compiled against. */
export interface Measurable {
  columns: Columns;
  scope: Scope;
  statement?: StatementFacts;
}

/** Whether `agg: count` adds up a column of counts. If not, it counts records, or the named column's values. */
export function addsUpCounts(
  key: string,
  named: string | undefined,
  { columns = [], scope, statement }: Measurable,
  here: Findings,
): boolean {
  const column = columnsNamed(columns, named ?? key).find(({ type }) => type && KIND_OF[type] === "number");
  const dimensions = [...scope.dimensions.keys()].flatMap((name) => columnsNamed(columns, name));
  const traces = statement?.traced
    ? traceStatement(
        statement,
        dimensions.map((each) => columns.indexOf(each)),
      )
    : undefined;
  const trace = column && traces?.columns[columns.indexOf(column)];

  if (trace?.kind === "partial" && trace.agg === "count") {
    if (trace.extent !== "entity" || column?.name.toLowerCase() === key) return true;
    const cause = `The statement's rows are entities, so ${quote(key)} counts those that have a ${quote(`${named}`)}.`;
    here.advise("ambiguous_count", `${cause} To add their counts up, say "agg: sum".`);
  } else if (named !== undefined) return false;
  else if (column) {
    const source =
      statement?.traced && trace && "construct" in trace ? `, from ${excerpt(statement, trace.construct)}` : "";
    const remedy =
      statement?.traced && trace?.kind === "flawed"
        ? flawMessage(statement, column.name, trace)
        : 'If its rows are already counted, say "agg: sum".';
    here.refuse(
      "ambiguous_count",
      `${quote(key)} would count records, but the statement also returns a number column ${quote(column.name)}${source}. ` +
        `${remedy} To count records, rename the measure or the column.`,
    );
  } else if (traces?.extent === "dimensions" || traces?.extent === "whole") {
    here.refuse(
      "ambiguous_count",
      `The statement is grouped by the dimensions, so ${quote(key)} would count groups and not records. ` +
        `Add "count(*) as ${key}" to the SQL, or name its column of counts with "column".`,
    );
  }
  return false;
}
