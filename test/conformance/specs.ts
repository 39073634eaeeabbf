import type { Query } from "../../src/shared/model/query.ts";
import { COLUMNS, LABELS, TIMEZONE } from "./records.ts";

const AGGREGATES = "sum count min max avg count_distinct median percentile_cont percentile_disc stddev variance mode";

export const ADDITIVE = ["sum", "count", "min", "max"];
/** BigQuery has no exact aggregate for these. */
export const HOLISTIC = ["median", "percentile_cont", "percentile_disc", "mode"];
export const SOURCE = { timezone: TIMEZONE, week_start: "monday" };

const DIMENSIONS = { label: { domains: LABELS }, flag: { domains: [false, true] }, sold_at: { buckets: 20 } };
const MORE_DIMENSIONS = { due: {}, wall: {}, big: {} };

function measuresOf(column: string, aggregates: string) {
  return aggregates.split(" ").map((agg) => {
    const percentile = agg.startsWith("percentile") ? 0.3 : undefined;
    return [`${agg}_${column}`, { agg, column, percentile }] as const;
  });
}

/** All twelve aggregates of a decimal, and of other types those that could lose a digit or go by a collation. */
const MEASURES = [
  ["records", { agg: "count" }] as const,
  ...measuresOf("amount", AGGREGATES),
  ...measuresOf("big", "sum max variance percentile_disc"),
  ...measuresOf("weight", "min max avg"),
  ...measuresOf("label", "count_distinct max mode"),
  ...measuresOf("due", "min"),
];

export function figuresDataset(records: string, mode: string, keeps: (agg: string) => boolean = () => true) {
  const hasCells = mode === "lattice" || mode === "hybrid";
  return {
    mode,
    sql: `select ${Object.keys(COLUMNS).join(", ")} from (${records}) as sales`,
    dimensions: { ...DIMENSIONS, ...(!hasCells && MORE_DIMENSIONS) },
    measures: Object.fromEntries(MEASURES.filter(([, { agg }]) => keeps(agg))),
  };
}

/** The totals, each dimension alone, and some filters and pairs. */
export function queriesOf(dataset: string, { dimensions, measures }: ReturnType<typeof figuresDataset>): Query[] {
  const questions: Query[] = [
    {},
    ...Object.keys(dimensions).map((key) => ({ by: [key] })),
    { by: ["label", "flag"] },
    { by: ["sold_at:month"] },
    { by: ["label"], filters: { sold_at: { in: ["2025-12-31"] } } },
    ...[["a"], ["a "], [null], ["", "null"]].map((members) => ({ filters: { label: { in: members } } })),
  ];
  return questions.map((question) => ({ dataset, measures: Object.keys(measures), ...question }));
}

export function specOf(connection: string, datasets: Record<string, { measures: object }>) {
  const tiles = Object.entries(datasets).map(([dataset, { measures }]) => ({
    type: "kpi",
    dataset,
    measure: Object.keys(measures)[0],
  }));
  return { title: "Conformance", source: { connection, ...SOURCE }, datasets, tiles };
}
