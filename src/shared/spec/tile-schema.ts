import { z } from "zod";
import { MAX_LIMIT } from "../engine/budgets.ts";
import { bound, exactlyOne, intent, label, MAX_MEMBERS, member, members, name, needs, rule } from "./schema-parts.ts";

const anyTile = {
  w: z.int().min(1).max(12).describe("The width, in twelfths of the page.").optional(),
  title: label.optional(),
  intent,
};

const dataTile = {
  ...anyTile,
  dataset: name.describe("The default is the first.").optional(),
  note: z.string().max(1000).optional(),
  height: z.int().min(40).max(2000).describe("In pixels.").optional(),
  drill: name.describe("The dataset whose rows a click opens.").optional(),
};

const flag = z.boolean().optional();
const limit = z.int().min(1).max(MAX_LIMIT).optional();
const other = z.boolean().describe('Adds an exact "Other" for what the limit leaves out.').optional();
const viewer = z.array(z.enum(["sort", "limit"])).optional();
const comboChart = z.enum(["bar", "line", "area"]).optional();

const kpi = z.strictObject({
  type: z.literal("kpi"),
  ...dataTile,
  measure: name,
  period: name.optional(),
  compare: z.enum(["previous_period", "previous_year"]).optional(),
});

const chart = z
  .strictObject({
    type: z.literal("chart"),
    ...dataTile,
    chart: z.enum(["bar", "hbar", "line", "area"]),
    x: name,
    measure: name.optional(),
    series: name.optional(),
    measures: z.array(name).min(2, 'List 2 to 4 measures, or name one with "measure".').max(4).optional(),
    sort: z.enum(["value-desc", "value-asc"]).optional(),
    limit,
    other,
    cross_filter: flag,
    viewer,
  })
  .check(
    exactlyOne("measure", "measures"),
    needs("other", "limit"),
    rule(({ series, measures }, complain) => {
      if (series && measures) complain(["series"], '"series" splits one "measure". It doesn\'t go with "measures".');
    }),
  );

const table = z
  .strictObject({
    type: z.literal("table"),
    ...dataTile,
    columns: z.array(name).min(1).max(36).optional(),
    group: name.optional(),
    sort: name.regex(/.:(asc|desc)$/, 'Write a column and a direction, such as "revenue:desc".').optional(),
    limit,
    other,
    viewer,
  })
  .check(needs("other", "limit"));

const filter = z
  .strictObject({
    type: z.literal("filter"),
    ...anyTile,
    dataset: name.describe("Whose members the menu lists. The default is the first with the dimension.").optional(),
    dimension: name,
    label: label.optional(),
    multi: flag,
    range: flag,
    default: z
      .union([member, members, z.strictObject({ from: bound.optional(), to: bound.optional() })], {
        error: `Write a member, a list of 1 to ${MAX_MEMBERS}, {from, to}, or a window such as "last 30 days".`,
      })
      .optional(),
  })
  .check(
    rule(({ multi, range }, complain) => {
      if (multi === true && range === true) complain(["range"], 'Keep only one of "multi" and "range".');
    }),
  );

const text = z.strictObject({
  type: z.literal("text"),
  ...anyTile,
  body: z.string().max(10_000).describe("Markdown."),
});

export const tileSchema = z.discriminatedUnion("type", [
  kpi,
  chart,
  table,
  filter,
  text,
  z.strictObject({
    type: z.enum(["matrix", "heatmap"]),
    ...dataTile,
    rows: name,
    cols: name,
    measure: name,
    subtotals: z.enum(["both", "row", "col", "none"]).optional(),
    limit,
    color: z.enum(["heat", "diverging"]).optional(),
  }),
  z.strictObject({
    type: z.literal("drilldown"),
    ...dataTile,
    levels: z.array(name).min(1).max(6),
    measure: name,
    top_n: limit,
    other,
    total: flag,
  }),
  z
    .strictObject({
      type: z.literal("stacked"),
      ...dataTile,
      x: name,
      series: name,
      measure: name,
      stack: z.enum(["normal", "percent"]).optional(),
      chart: z.enum(["bar", "area"]).optional(),
      limit,
      other,
    })
    .check(needs("other", "limit")),
  z.strictObject({
    type: z.literal("combo"),
    ...dataTile,
    x: name,
    measure: name,
    measure2: name,
    chart: comboChart,
    chart2: comboChart,
    axis_sync: flag,
    limit,
  }),
  z.strictObject({ type: z.literal("scatter"), ...dataTile, point: name, x_measure: name, y_measure: name, limit }),
  z
    .strictObject({ type: z.enum(["pie", "donut"]), ...dataTile, x: name, measure: name, limit, other })
    .check(needs("other", "limit")),
  z.strictObject({ type: z.enum(["treemap", "waterfall"]), ...dataTile, x: name, measure: name, limit }),
  z.strictObject({
    type: z.literal("gauge"),
    ...dataTile,
    measure: name,
    max: z.number(),
    min: z.number().optional(),
    target: z.number().optional(),
  }),
  z.strictObject({ type: z.literal("funnel"), ...dataTile, x: name, measure: name, stages: members }),
  z
    .strictObject({
      type: z.literal("custom"),
      ...dataTile,
      reads: z.array(name).max(8),
      html: z.string().optional(),
      js: z.string().optional(),
    })
    .check(
      rule(({ html, js }, complain) => {
        if ((html ?? js) === undefined) complain([], 'Add "html", "js" or both.', { missing: ["html", "js"] });
      }),
    ),
]);

export type TileSpec = z.infer<typeof tileSchema>;
export type TileSpecOf<Type> = Extract<TileSpec, { type: Type }>;
