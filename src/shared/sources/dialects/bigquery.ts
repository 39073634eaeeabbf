import type { Dialect } from "../dialect.ts";
import {
  aggregating,
  backslashed,
  carrying,
  dayReading,
  hashedRowName,
  NONZERO_NUMBER,
  type Spelling,
  STANDARD,
  withoutZeros,
} from "./common.ts";
import { type Lexicon, oneStatement, withHoisted } from "./lexing.ts";

export const BIGQUERY_LEXICON: Lexicon = {
  lineComment: /(?:--|#)[^\n\r]*/,
  nestsComments: false,
  quoted: /(?<mark>'''|"""|['"`])(?:\\.|[^\\])*?\k<mark>/,
};

const literal = (text: string): string => backslashed(text, "'");
const asText = (value: string): string => `cast(${value} as string)`;

const numbers = {
  asDouble: (value: string): string => `cast(${value} as float64)`,
  widened: (value: string): string => `cast(${value} as bignumeric)`,
};

const spelling: Spelling = {
  text: (value) => `collate(${asText(value)}, '')`,
  wallClock: (instant, timezone) => `datetime(${instant}, ${literal(timezone)})`,
  iso: (time) => withoutZeros(`format_datetime('%E4Y-%m-%dT%H:%M:%E6S', ${time})`),
  matches: (text, pattern) => `regexp_contains(${text}, ${literal(pattern)})`,
  instantType: "timestamp",
};

/** A FROM item takes no list of column names, but a union has those of its first branch. */
function renamed(query: string, alias: string, names: string[]): string {
  const heading = `select ${names.map((name) => `null as ${name}`).join(", ")} from (select 1) as islet_one where false`;
  return `(${heading} union all (${query})) as ${alias}`;
}

export const bigqueryDialect: Dialect = {
  ...STANDARD,
  ...numbers,
  name: "bigquery",
  title: "BigQuery",
  quote: (name) => backslashed(name, "`"),
  literal,
  subquery: (sql) => oneStatement(sql, BIGQUERY_LEXICON),
  finish: (sql) => withHoisted(sql, BIGQUERY_LEXICON, "recursive"),
  renamed,
  carry: carrying(spelling),
  day: dayReading(spelling),
  nullsLast: (value) => `${value} is null, ${value}`,
  aggregate: aggregating(numbers),
  // Its percentiles are approximate or windows, and a window or a sort over all rows must fit one machine's memory.
  holistic: "none",
  sortsUpTo: 1_000_000,
  asText,
  isNonzero: (value) => spelling.matches(spelling.text(value), NONZERO_NUMBER),
  rowName: (values) => hashedRowName(`farm_fingerprint(to_json_string(struct(${values.join(", ")})))`),
  lists: {
    gather: (text) => `string_agg(${text}, ';')`,
    spread: (rows, list) => `select islet_piece from ${rows}, unnest(split(${list}, ';')) as islet_piece`,
    part: (text, index) => `split(${text}, '|')[safe_offset(${index})]`,
  },
};
