import type { ColumnType } from "../../model/column-type.ts";
import type { Aggregate } from "../../model/view.ts";
import type { Dialect, RowIds } from "../dialect.ts";
import { carrying, dayReading, NONZERO_NUMBER, type Spelling, STANDARD, splitPart } from "./common.ts";
import { type Lexicon, withoutEnding } from "./lexing.ts";

const LEXICON: Lexicon = {
  lineComment: /--[^\n\r]*/,
  nestsComments: true,
  quoted:
    /[eE]'(?:[^'\\]|\\.|''|'\s*\n\s*')*'|'[^']*'|"[^"]*"|(?<dollars>\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$).*?\k<dollars>/,
};

export function literal(text: string): string {
  return `E'${text.replace(/['\\]/g, "$&$&")}'`;
}

const asText = (value: string): string => `cast(${value} as text)`;
const asDouble = (value: string): string => `cast(${value} as double precision)`;

const spelling: Spelling = {
  text: (value) => `(${asText(value)} collate "C")`,
  wallClock: (instant, timezone) => `${instant} at time zone ${literal(timezone)}`,
  iso: (time) => `(to_json(${time}) #>> '{}')`,
  matches: (text, pattern) => `${text} ~ ${literal(pattern)}`,
  instantType: "timestamptz",
};

function aggregate(agg: Aggregate, carried: string, type: ColumnType, percentile: number = 0.5): string {
  // A `real` would be summed in single precision. Through text it is the double that it is printed as.
  const value = type === "double" ? asDouble(asText(carried)) : carried;
  switch (agg) {
    case "count_distinct":
      return `count(distinct ${value})`;
    case "median":
    case "percentile_cont":
      return `percentile_cont(${percentile}) within group (order by ${value})`;
    case "percentile_disc":
      return `percentile_disc(${percentile}) within group (order by ${value})`;
    case "mode":
      return `mode() within group (order by ${value})`;
    case "avg":
    case "stddev":
    case "variance":
      // A numeric quotient stops at about 16 decimals unless the dividend has more.
      return asDouble(`${agg}(${type === "decimal" ? `${value} + 0.${"0".repeat(40)}` : value})`);
    default:
      return `${agg}(${value})`;
  }
}

const rowIds: RowIds = {
  // Each partition has places of its own.
  place: (table) => `${spelling.text(`${table}.ctid`)} || ${spelling.text(`${table}.tableoid`)}`,
  countPlaceless(tables: string[]): string {
    const ids = tables.map((table) => `(select tableoid from ${table} limit 1)`);
    return `select count(*) from pg_catalog.pg_foreign_table where ftrelid in (${ids.join(", ")})`;
  },
  listSetReturning: (functions) =>
    `select distinct proname from pg_catalog.pg_proc where proretset and proname in (${functions.map(literal).join(", ")})`,
  once: (name, sql) => `with ${name} as materialized (${sql})`,
};

export const postgresDialect: Dialect = {
  ...STANDARD,
  name: "postgres",
  title: "PostgreSQL",
  literal,
  subquery: (sql) => `\n${withoutEnding(sql, LEXICON)}\n`,
  carry: carrying(spelling),
  day: dayReading(spelling),
  aggregate,
  holistic: "aggregates",
  transactional: true,
  asText,
  printsAll: true,
  asDouble,
  widened: (value) => value,
  isNonzero: (value) => spelling.matches(asText(value), NONZERO_NUMBER),
  // The probe has these rows made once, so their order doesn't matter.
  rowName: () => spelling.text("row_number() over ()"),
  lists: {
    gather: (text) => `string_agg(${text}, ';')`,
    spread: (rows, list) => `select unnest(string_to_array(${list}, ';')) as islet_piece from ${rows}`,
    part: splitPart,
  },
  rowIds,
};
