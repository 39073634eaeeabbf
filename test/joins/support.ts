import { type JoinMeasure, planJoins } from "../../src/shared/joins/plan.ts";
import { settleJoins } from "../../src/shared/joins/probe.ts";
import type { Source } from "../../src/shared/sources/source.ts";
import { factsOf } from "../lineage/support.ts";

export const LIMITS = { timeoutMs: 30_000 };

/** A measure of the column `v`, or a count of records. */
export function measure(agg: JoinMeasure["agg"] = "sum", changes: Partial<JoinMeasure> = {}): JoinMeasure {
  return { key: "total", agg, column: agg === "count" ? undefined : "v", allowsFanOut: false, ...changes };
}

export async function plan(source: Source, sql: string, measures = [measure()]) {
  const planned = planJoins("main", await factsOf(source, sql), measures, source.dialect);
  return planned && JSON.parse(JSON.stringify(planned));
}

export async function settle(source: Source, sql: string, measures = [measure()], limits = LIMITS) {
  return settleJoins(source, await plan(source, sql, measures), limits);
}

/** A fan-out's factor, or else the obligation's status. */
export function verdictOf({ obligation, problems }: Awaited<ReturnType<typeof settle>>) {
  return problems.length > 0 ? Number(/a factor of (\d+(\.\d+)?)/.exec(problems[0].message)?.[1]) : obligation.status;
}
