import { z } from "zod";
import { MAX_LIMIT } from "../model/query.ts";
import { bound, exactlyOne, intent, label, MAX_MEMBERS, member, members, name, needs, rule } from "./schema-parts.ts";

const anyTile = {
  w: z.int().min(1).max(12).describe("The width, in twelfths of the page.").optional(),
  title: label.optional().describe("Its heading."),
  intent,
};

const dataTile = {
  ...anyTile,
  dataset: name.describe("The default is the first.").optional(),
  note: z.string().max(1000).optional().describe("A line of explanation on the tile."),
  height: z.int().min(40).max(2000).describe("In pixels.").optional(),
  drill: name.describe("The dataset whose rows a click opens.").optional(),
};

const flag = z.boolean().optional();
const measure = name.describe("The measure to show.");
const x = name.describe("The dimension to group by. A date may have a grain, as in `day:month`.");
const series = name.describe("The dimension that splits the measure.");
const limit = z.int().min(1).max(MAX_LIMIT).describe("The most groups to show.").optional();
const other = z.boolean().describe('Adds an exact "Other" for what the limit leaves out.').optional();
const viewer = z
  .array(z.enum(["sort", "limit"]))
  .describe("What the reader may change.")
  .optional();
const comboChart = z.enum(["bar", "line", "area"]).describe("How its measure is drawn.").optional();

const kpi = z.strictObject({
  type: z.literal("kpi"),
  ...dataTile,
  measure,
  period: name.optional().describe("A date and a grain, as in `day:month`, to show one period."),
  compare: z.enum(["previous_period", "previous_year"]).optional().describe("What that period is set against."),
});

const chart = z
  .strictObject({
    type: z.literal("chart"),
    ...dataTile,
    chart: z.enum(["bar", "hbar", "line", "area"]).describe("How it is drawn."),
    x,
    measure: measure.optional(),
    series: series.optional(),
    measures: z
      .array(name)
      .min(2, 'List 2 to 4 measures, or name one with "measure".')
      .max(4)
      .optional()
      .describe("Several measures, in place of `measure`."),
    sort: z.enum(["value-desc", "value-asc"]).optional().describe("The default is the members' own order."),
    limit,
    other,
    cross_filter: flag.describe("A click filters the page. It is on unless `x` is a date."),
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
    columns: z.array(name).min(1).max(36).optional().describe("Dimensions and measures. The default is every measure."),
    group: name.optional().describe("The dimension whose members are the rows."),
    sort: name
      .regex(/.:(asc|desc)$/, 'Write a column and a direction, such as "revenue:desc".')
      .optional()
      .describe("A column and a direction, as in `revenue:desc`."),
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
    dimension: name.describe("It reaches every dataset that has this dimension."),
    label: label.optional().describe("The default is the dimension's."),
    multi: flag.describe("Several members may be chosen."),
    range: flag.describe("From and to, for dates and numbers."),
    default: z
      .union(
        [
          member,
          members,
          z.strictObject({
            from: bound.describe("The lowest, included.").optional(),
            to: bound.describe("The highest, included.").optional(),
          }),
        ],
        {
          error: `Write a member, a list of 1 to ${MAX_MEMBERS}, {from, to}, or a window such as "last 30 days".`,
        },
      )
      .optional()
      .describe("A member, a list, `{from, to}`, or a window such as `last 30 days`."),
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
    rows: name.describe("The dimension down the side."),
    cols: name.describe("The dimension across the top."),
    measure,
    subtotals: z.enum(["both", "row", "col", "none"]).optional().describe("Which totals to show."),
    limit,
    color: z.enum(["heat", "diverging"]).optional().describe("How cells are shaded."),
  }),
  z.strictObject({
    type: z.literal("drilldown"),
    ...dataTile,
    levels: z.array(name).min(1).max(6).describe("Dimensions, from the widest to the narrowest."),
    measure,
    top_n: limit,
    other,
    total: flag.describe("Shows the grand total."),
  }),
  z
    .strictObject({
      type: z.literal("stacked"),
      ...dataTile,
      x,
      series,
      measure,
      stack: z.enum(["normal", "percent"]).optional().describe("`percent` shows each series' share."),
      chart: z.enum(["bar", "area"]).optional().describe("How it is drawn."),
      limit,
      other,
    })
    .check(needs("other", "limit")),
  z.strictObject({
    type: z.literal("combo"),
    ...dataTile,
    x,
    measure,
    measure2: name.describe("The second measure."),
    chart: comboChart,
    chart2: comboChart,
    axis_sync: flag.describe("Both measures share one scale."),
    limit,
  }),
  z.strictObject({
    type: z.literal("scatter"),
    ...dataTile,
    point: name.describe("The dimension whose members are the points."),
    x_measure: name.describe("Across."),
    y_measure: name.describe("Up."),
    limit,
  }),
  z
    .strictObject({ type: z.enum(["pie", "donut"]), ...dataTile, x, measure, limit, other })
    .check(needs("other", "limit")),
  z.strictObject({ type: z.enum(["treemap", "waterfall"]), ...dataTile, x, measure, limit }),
  z.strictObject({
    type: z.literal("gauge"),
    ...dataTile,
    measure,
    max: z.number().describe("The end of the scale."),
    min: z.number().optional().describe("The start of the scale."),
    target: z.number().optional().describe("A value to mark."),
  }),
  z.strictObject({
    type: z.literal("funnel"),
    ...dataTile,
    x,
    measure,
    stages: members.describe("The members of `x`, in order."),
  }),
  z
    .strictObject({
      type: z.literal("custom"),
      ...dataTile,
      reads: z.array(name).max(8).describe("The datasets that its script may query."),
      html: z.string().optional().describe("Its markup."),
      js: z.string().optional().describe("Its script."),
    })
    .check(
      rule(({ html, js }, complain) => {
        if ((html ?? js) === undefined) complain([], 'Add "html", "js" or both.', { missing: ["html", "js"] });
      }),
    ),
]);

export type TileSpec = z.infer<typeof tileSchema>;
export type TileSpecOf<Type> = Extract<TileSpec, { type: Type }>;
