/** Has the source aggregate an extract's records, by its dimensions or by every subset of them. */

import type { ColumnType } from "../../model/column-type.ts";
import type { Rollup } from "../../model/extract.ts";
import type { Aggregate } from "../../model/view.ts";
import { refusal } from "../../problems.ts";
import type { Dialect } from "../../sources/dialect.ts";

type Value = Rollup["values"][number];

const HOLISTIC: Aggregate[] = ["median", "percentile_cont", "percentile_disc", "mode"];
const PICKS: Aggregate[] = ["min", "max", "mode", "percentile_disc"];

/** Why a source can't work a value out, if it can't. */
export function whyNotRolledUp({ name, agg }: Value, { holistic, title }: Dialect): string | undefined {
  if (holistic !== "none" || !HOLISTIC.includes(agg)) return undefined;
  return `"${name}" is a ${agg}, and ${title} has no exact aggregate for that, so it can't fill a lattice's cells.`;
}

/** An aggregate, with the windows over each cell's records that it reads. The second step may read the first. */
interface Figure {
  sql: string;
  steps?: [first: string[], second?: string[]];
}

/** As PostgreSQL defines them. The warehouses' own are missing, or round, or break ties by chance. */
function byWindows(value: Value, type: ColumnType, key: string, cell: string, dialect: Dialect): Figure | undefined {
  const { asDouble, aggregate, widened } = dialect;
  const [a, b] = [`${key}_a`, `${key}_b`];
  const count = aggregate("count", key, type);
  const share = asDouble((value.percentile ?? 0.5).toExponential());
  const ranks = [
    `row_number() over (partition by ${cell} order by ${dialect.nullsLast(key)}) as ${a}`,
    `${count} over (partition by ${cell}) as ${b}`,
  ];
  switch (value.agg) {
    case "percentile_disc":
      return { sql: `min(case when ${a} >= ${share} * ${b} then ${key} end)`, steps: [ranks] };
    case "median":
    case "percentile_cont": {
      const below = asDouble(`max(case when ${a} - 1 <= ${share} * (${b} - 1) then ${key} end)`);
      const above = asDouble(`min(case when ${a} - 1 >= ${share} * (${b} - 1) then ${key} end)`);
      const place = `${share} * (${count} - 1)`;
      return { sql: `${below} + (${above} - ${below}) * (${place} - floor(${place}))`, steps: [ranks] };
    }
    case "mode":
      return {
        sql: `min(case when ${a} = ${b} then ${key} end)`,
        steps: [
          [`${count} over (partition by ${cell}, ${key}) as ${a}`],
          [`max(${a}) over (partition by ${cell}) as ${b}`],
        ],
      };
    case "stddev":
    case "variance": {
      // Large values that lie close together would lose their differences as doubles.
      const distance = asDouble(`${type === "decimal" ? widened(key) : key} - ${a}`);
      return {
        sql: aggregate(value.agg, distance, "double"),
        steps: [[`min(${key}) over (partition by ${cell}) as ${a}`]],
      };
    }
    default:
      return undefined;
  }
}

function figureOf(value: Value, key: string, cell: string, dialect: Dialect): Figure {
  const { agg, of, percentile } = value;
  if (!of) return { sql: dialect.aggregate("count", "*", "decimal") };
  const cause = whyNotRolledUp(value, dialect);
  if (cause) throw refusal(422, "needs_rows", cause);
  const windowed = dialect.holistic === "windows" ? byWindows(value, of.type, key, cell, dialect) : undefined;
  const { sql, steps } = windowed ?? { sql: dialect.aggregate(agg, key, of.type, percentile) };
  return { sql: PICKS.includes(agg) ? dialect.fromKey(sql, of.type) : sql, steps };
}

export interface Grouping {
  /** `from (...) as alias` */
  from: string;
  /** Each `value` is carried. A dimension has a flag if there is to be a lattice. */
  dimensions: { name: string; value: string; type: ColumnType; flag?: string }[];
  values: (Value & { value?: string })[];
}

export function groupingStatement({ from, dimensions, values }: Grouping, dialect: Dialect): string {
  const { quote, toKey, fromKey } = dialect;
  const keys = dimensions.map((_, index) => `islet_d${index}`);
  const flags = dimensions.flatMap(({ flag }, index) => (flag ? `islet_g${index}` : []));
  const inputs = values.flatMap(({ of, value }, index) =>
    of && value ? { name: `islet_c${index}`, key: toKey(value, of.type) } : [],
  );
  const cell = [...keys, ...flags].join(", ");
  const figures = values.map((value, index) => figureOf(value, `islet_c${index}`, cell, dialect));
  const steps = [0, 1].map((step) => figures.flatMap((figure) => figure.steps?.[step] ?? []));
  const isCube = flags.length > 0 && flags.length <= dialect.cubeColumns && steps[0].length === 0;

  let rows = `select ${[
    ...dimensions.map(({ value, type }, index) => `${toKey(value, type)} as ${keys[index]}`),
    ...inputs.map(({ name, key }) => `${key} as ${name}`),
  ].join(", ")} ${from}`;
  if (flags.length > 0 && !isCube) {
    // What CUBE does, written out: each record once for each subset of the dimensions.
    const kept = keys.map((key, index) => `case when ${flags[index]} = 0 then ${key} end as ${key}`);
    const subsets = flags.map((flag) => `cross join (select 0 as ${flag} union all select 1) as ${flag}_both`);
    rows = `select ${[...kept, ...flags, ...inputs.map(({ name }) => name)].join(", ")}
      from (${rows}) as islet_records ${subsets.join(" ")}`;
  }
  for (const windows of steps.filter(({ length }) => length > 0)) {
    rows = `select islet_records.*, ${windows.join(", ")} from (${rows}) as islet_records`;
  }

  const outputs = [
    ...dimensions.map(({ name, type }, index) => `${fromKey(keys[index], type)} as ${quote(name)}`),
    ...dimensions.flatMap(({ flag }, index) =>
      flag ? `${isCube ? `grouping(${keys[index]})` : flags[index]} as ${quote(flag)}` : [],
    ),
    ...figures.map(({ sql }, index) => `${sql} as ${quote(values[index].name)}`),
  ];
  const groups = isCube ? `cube (${keys.join(", ")}) having ${dialect.aggregate("count", "*", "decimal")} > 0` : cell;
  return `select ${outputs.join(", ")} from (${rows}) as islet_records group by ${groups}`;
}
