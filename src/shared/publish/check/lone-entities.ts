/**
 * `group by region, region_name` has a key that is no dimension, so its rows pass for entities. Only the data shows
 * that the key merely describes a dimension, and an average of these rows is then an average of the regions' sums.
 */

import { columnsNamed } from "../../compile/columns.ts";
import type { StatementFacts, TracedStatement } from "../../lineage/facts.ts";
import { addsUp, type Trace } from "../../lineage/trace.ts";
import { traceStatement } from "../../lineage/tracer.ts";
import { ignoreRefusal, type Problem } from "../../problems.ts";
import { readRows } from "../../sources/read-rows.ts";
import type { ResultColumn, Source } from "../../sources/source.ts";
import { withSource } from "../../sources/with-source.ts";
import type { DatasetSpec, MeasureSpec } from "../../spec/dataset-schema.ts";
import { quote } from "../../suggest.ts";

/** A warning is not worth a long wait. */
const BRIEFLY = { timeoutMs: 5000 };

/** Warns of measures that take groups for entities where no combination of the dimensions has two of them. */
export async function loneEntityWarnings(
  datasets: Record<string, DatasetSpec>,
  statements: Record<string, StatementFacts | undefined>,
  open: () => Promise<Source>,
): Promise<Problem[]> {
  const warnings: Problem[] = [];
  for (const [dataset, spec] of Object.entries(datasets)) {
    const statement = statements[dataset];
    if (!statement?.traced) continue;
    const dimensions = Object.keys(spec.dimensions).flatMap((key) => columnsNamed(statement.columns, key));
    const measures = measuresOfEntities(spec, statement, dimensions);
    if (measures.length === 0) continue;
    if (!(await withSource(open, (source) => isOneRowEach(source, statement.sql, dimensions)))) continue;
    for (const key of measures) {
      const message =
        `${quote(key)} takes each of the statement's groups for a record, but there is just one for each combination of the dimensions: ` +
        `the other keys of GROUP BY add nothing. So it is the ${spec.measures[key].agg} of groups, and not of their records. ` +
        'For that of the records, return them with no GROUP BY. If you do mean the groups, say "allow: [reaggregate]".';
      warnings.push({ code: "non_additive", path: `/datasets/${dataset}/measures/${key}`, message });
    }
  }
  return warnings;
}

function measuresOfEntities(spec: DatasetSpec, statement: TracedStatement, dimensions: ResultColumn[]): string[] {
  const placeOf = (column: ResultColumn): number => statement.columns.indexOf(column);
  const { columns, extent } = traceStatement(statement, dimensions.map(placeOf));
  if (extent !== "entity") return [];
  return Object.entries(spec.measures).flatMap(([key, { agg, column = key, allow }]) => {
    const trace = columns[placeOf(columnsNamed(statement.columns, column)[0])];
    return agg && !allow?.includes("reaggregate") && needsEntities(agg, trace) ? key : [];
  });
}

/** Whether the measure would be refused if the statement were grouped by the dimensions alone. */
function needsEntities(agg: MeasureSpec["agg"], trace: Trace | undefined): boolean {
  if (!trace) return agg === "count";
  return trace.kind === "partial" && agg !== trace.agg && !(agg === "sum" && addsUp(trace));
}

async function isOneRowEach(source: Source, sql: string, dimensions: ResultColumn[]): Promise<boolean> {
  const { quote, subquery, carry, toKey, limit } = source.dialect;
  const keys = dimensions.map(({ name, type }) => {
    const column = `islet_rows.${quote(name)}`;
    return type?.startsWith("timestamp")
      ? `cast(${column} as date)`
      : toKey(carry(column, type ?? "text"), type ?? "text");
  });
  const shared = `select 1 from (${subquery(sql)}) as islet_rows group by ${keys.join(", ")} having count(*) > 1`;
  return (await readRows(source, limit(shared, 1), BRIEFLY, 1).catch(ignoreRefusal))?.length === 0;
}
