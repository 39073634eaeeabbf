import { z } from "zod";
import { AGGREGATES } from "../model/view.ts";
import { bound, entries, exactlyOne, intent, label, members, name, needs, rule } from "./schema-parts.ts";

const dimension = z.strictObject({
  type: z.enum(["category", "date"]).optional().describe("Dates and timestamps are `date` by themselves."),
  label: label.optional().describe("The default is the key in words."),
  domains: members.describe("The members, in display order.").optional(),
  buckets: z.int().min(1).max(1000).describe("The most dates that it is expected to hold.").optional(),
  intent,
});

const unit = z.strictObject({
  kind: z.enum(["currency", "percent", "count", "number"]).optional().describe("What sort of figure it is."),
  scale: z
    .enum(["cents", "units", "fraction", "points"])
    .optional()
    .describe("How it is stored. The default is `units` for a currency, and `fraction` for a percentage."),
  currency: z
    .string()
    .regex(/^[A-Za-z]{3}$/, "Write the currency as its three-letter code, such as EUR.")
    .optional()
    .describe("A three-letter code. The default is USD."),
  decimals: z.int().min(0).max(20).optional().describe("Digits after the point."),
  compact: z.boolean().optional().describe("Writes 1,200,000 as 1.2M."),
});

const condition = z.strictObject({
  in: members.optional().describe("Only these members."),
  not_in: members.optional().describe("All but these members."),
  from: bound.optional().describe("The lowest, included."),
  to: bound.optional().describe("The highest, included."),
  contains: name.optional().describe("Members that hold this text, in any letter case."),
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
    agg: z.enum(AGGREGATES).optional().describe("How the records are added up."),
    column: name.describe("The result column to read. The default is the measure's key.").optional(),
    percentile: z
      .number()
      .min(0)
      .max(1, "A percentile is from 0 to 1: 0.9 is the 90th.")
      .optional()
      .describe("From 0 to 1: 0.9 is the 90th."),
    stock: z.boolean().describe("Whether this is a level, such as a balance, and not a flow.").optional(),
    period: name.optional().describe("The dimension that holds a stock's periods. The default is the only date."),
    over_time: z
      .enum(["last", "first", "sum"])
      .optional()
      .describe("Which period a stock reads. The default is `last`."),
    where: z.record(z.string(), condition).describe("Filters on dimensions, for this measure alone.").optional(),
    allow: z
      .array(z.enum(["reaggregate", "fan_out"]))
      .optional()
      .describe("`reaggregate` reads a column that is not additive, and `fan_out` rows that a join repeats."),
    ratio: z
      .strictObject({
        num: name.describe("The measure above the line."),
        den: name.describe("The measure below it."),
        num_scope: scope,
        den_scope: scope,
      })
      .optional()
      .describe("One measure divided by another."),
    formula: z.string().min(1).max(1000).describe("Measures, numbers, + - * / and parentheses.").optional(),
    label: label.optional().describe("The default is the key in words."),
    unit: unit.optional().describe("Changes only the display."),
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
    measure: name.optional().describe("The measure whose total is checked."),
    equals_sql: z.string().min(1).max(100_000).optional().describe("A statement whose one value it must equal."),
    tolerance: z.number().min(0).optional().describe("How far it may be from that value, as a share: 0.01 is 1%."),
    min: z.number().optional().describe("The least that passes."),
    max: z.number().optional().describe("The most that passes."),
    max_change: z
      .number()
      .min(0)
      .optional()
      .describe("The largest move since the last refresh, as a share: 0.2 is 20%."),
    dimension: name.optional().describe("The date whose newest value is checked."),
    max_age: z
      .string()
      .regex(/^\d{1,6} (hour|day|week|month)s?$/, 'Write an age such as "2 days".')
      .optional()
      .describe("Such as `2 days`."),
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
  dimensions: entries(dimension, "dimension", { most: 12, keyLength: 64 }).describe(
    "What readers group and filter by. Each reads the column with its key.",
  ),
  measures: entries(measure, "measure", { most: 24, keyLength: 64 }).describe(
    "The figures. Each has `agg`, `ratio` or `formula`.",
  ),
  mode: z
    .enum(["resolved", "cube", "lattice", "hybrid", "rows"])
    .optional()
    .describe("Which tables ship, and where. Left out, Islet chooses."),
  data: z.enum(["inline", "parquet"]).optional().describe("`parquet` keeps a `rows` dataset out of the file."),
  detail: z.array(name).max(64).optional().describe("More columns for the rows behind a figure."),
  checks: z.array(check).max(64).optional().describe("Tests of the data. A refresh that fails one is held."),
  row_filter: z
    .union([name, z.array(name).min(1).max(12)], { error: "Name a dimension, or list some." })
    .optional()
    .describe("The dimensions whose members each viewer token must name."),
  shared: z.boolean().optional().describe("Every reader may see all of it, though other datasets have a `row_filter`."),
  intent,
});

export type DatasetSpec = z.infer<typeof datasetSchema>;
export type DimensionSpec = z.infer<typeof dimension>;
export type MeasureSpec = z.infer<typeof measure>;
export type UnitSpec = z.infer<typeof unit>;
