import { z } from "zod";
import { AGGREGATES } from "../compile/view.ts";
import { bound, entries, exactlyOne, intent, label, members, name, needs, rule } from "./schema-parts.ts";

const dimension = z.strictObject({
  type: z.enum(["category", "date"]).optional(),
  label: label.optional(),
  domains: members.describe("The members, in display order.").optional(),
  buckets: z.int().min(1).max(1000).describe("The most dates that it is expected to hold.").optional(),
  intent,
});

const unit = z.strictObject({
  kind: z.enum(["currency", "percent", "count", "number"]).optional(),
  scale: z.enum(["cents", "units", "fraction", "points"]).optional(),
  currency: z
    .string()
    .regex(/^[A-Za-z]{3}$/, "Write the currency as its three-letter code, such as EUR.")
    .optional(),
  decimals: z.int().min(0).max(20).optional(),
  compact: z.boolean().optional(),
});

const condition = z.strictObject({
  in: members.optional(),
  not_in: members.optional(),
  from: bound.optional(),
  to: bound.optional(),
  contains: name.optional(),
});

const scope = z.enum(["filtered", "all"]).describe("`all` ignores the reader's filters and the grouping.").optional();

const percentileFitsAggregate = rule(({ agg, percentile }, complain) => {
  const wanted = agg === "percentile_cont" || agg === "percentile_disc";
  if (wanted && percentile === undefined) {
    complain([], `${agg} needs "percentile", from 0 to 1: 0.9 is the 90th.`, { missing: ["percentile"] });
  } else if (!wanted && percentile !== undefined && AGGREGATES.some((known) => known === agg)) {
    complain(["percentile"], `"percentile" goes with percentile_cont or percentile_disc, not with ${agg}.`);
  }
});

const AGGREGATE_KEYS = ["column", "percentile", "stock", "period", "over_time", "where", "allow"];

const measure = z
  .strictObject({
    agg: z.enum(AGGREGATES).optional(),
    column: name.describe("The result column to read. The default is the measure's key.").optional(),
    percentile: z.number().min(0).max(1, "A percentile is from 0 to 1: 0.9 is the 90th.").optional(),
    stock: z.boolean().describe("Whether this is a level, such as a balance, and not a flow.").optional(),
    period: name.optional(),
    over_time: z.enum(["last", "first", "sum"]).optional(),
    where: z.record(z.string(), condition).describe("Filters on dimensions, for this measure alone.").optional(),
    allow: z.array(z.enum(["reaggregate", "fan_out"])).optional(),
    ratio: z.strictObject({ num: name, den: name, num_scope: scope, den_scope: scope }).optional(),
    formula: z.string().min(1).max(1000).describe("Measures, numbers, + - * / and parentheses.").optional(),
    label: label.optional(),
    unit: unit.optional(),
    intent,
  })
  .check(
    exactlyOne("agg", "ratio", "formula"),
    percentileFitsAggregate,
    rule((value, complain) => {
      if (value.agg !== undefined || (value.ratio ?? value.formula) === undefined) return;
      for (const key of AGGREGATE_KEYS.filter((key) => value[key] !== undefined)) {
        complain([key], `"${key}" goes with "agg". Put it on the measures that this one is made of.`);
      }
    }),
  );

const check = z
  .strictObject({
    measure: name.optional(),
    equals_sql: z.string().min(1).max(100_000).optional(),
    tolerance: z.number().min(0).optional(),
    min: z.number().optional(),
    max: z.number().optional(),
    max_change: z.number().min(0).optional(),
    dimension: name.optional(),
    max_age: z
      .string()
      .regex(/^\d{1,6} (hour|day|week|month)s?$/, 'Write an age such as "2 days".')
      .optional(),
  })
  .check(
    exactlyOne("measure", "dimension"),
    ...["equals_sql", "min", "max", "max_change"].map((key) => needs(key, "measure")),
    needs("tolerance", "equals_sql"),
    needs("max_age", "dimension"),
    needs("dimension", "max_age"),
  );

export const datasetSchema = z.strictObject({
  sql: z.string().min(1).max(100_000).describe("One read-only statement."),
  dimensions: entries(dimension, "dimension", { most: 12, keyLength: 64 }),
  measures: entries(measure, "measure", { most: 24, keyLength: 64 }),
  mode: z.enum(["resolved", "cube", "lattice", "hybrid", "rows"]).optional(),
  data: z.enum(["inline", "parquet"]).optional(),
  detail: z.array(name).max(64).optional(),
  checks: z.array(check).max(64).optional(),
  row_filter: z.union([name, z.array(name).min(1).max(12)], { error: "Name a dimension, or list some." }).optional(),
  shared: z.boolean().optional(),
  intent,
});

export type DatasetSpec = z.infer<typeof datasetSchema>;
export type DimensionSpec = z.infer<typeof dimension>;
export type MeasureSpec = z.infer<typeof measure>;
export type UnitSpec = z.infer<typeof unit>;
