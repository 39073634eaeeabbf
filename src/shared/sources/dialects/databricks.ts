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
  splitPart,
} from "./common.ts";
import { type Lexicon, oneStatement, withHoisted } from "./lexing.ts";

export const DATABRICKS_LEXICON: Lexicon = {
  lineComment: /--(?:\\\n|[^\n\r])*/,
  nestsComments: true,
  quoted: /[rR]'[^']*'|[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`(?:[^`]|``)*`/,
};

const literal = (text: string): string => backslashed(text, "'");
const asText = (value: string): string => `cast(${value} as string)`;

const numbers = {
  asDouble: (value: string): string => `cast(${value} as double)`,
  // A sum of integers can wrap around unnoticed. Adding a decimal 0 would cost a 38-digit decimal its last place.
  widened: (value: string): string => `coalesce(${value}, cast(null as decimal(1, 0)))`,
};

/** By way of the epoch, since a cast would go by the warehouse's own zone. */
function inUtc(instant: string): string {
  return `(cast('1970-01-01' as timestamp_ntz) + make_dt_interval(0, 0, 0, unix_micros(${instant}) * 0.000001))`;
}

const spelling: Spelling = {
  text: (value) => `collate(${asText(value)}, 'UTF8_BINARY')`,
  wallClock: (instant, timezone) => `convert_timezone('UTC', ${literal(timezone)}, ${inUtc(instant)})`,
  iso: (time) => `replace(${asText(time)}, ' ', 'T')`,
  matches: (text, pattern) => `regexp_like(${text}, ${literal(pattern)})`,
  instantType: "timestamp",
};

export const databricksDialect: Dialect = {
  ...STANDARD,
  ...numbers,
  name: "databricks",
  title: "Databricks",
  quote: (name) => `\`${name.replaceAll("`", "``")}\``,
  literal,
  subquery: (sql) => oneStatement(sql, DATABRICKS_LEXICON),
  finish: (sql) => withHoisted(sql, DATABRICKS_LEXICON, "recursive"),
  carry: carrying(spelling),
  day: dayReading(spelling),
  // Through text, a FLOAT is the double that it is printed as.
  aggregate: aggregating(numbers, {}, (value) => numbers.asDouble(asText(value))),
  asText,
  isNonzero: (value) => spelling.matches(spelling.text(value), NONZERO_NUMBER),
  rowName: (values) => hashedRowName(`xxhash64(to_json(struct(${values.join(", ")})))`),
  lists: {
    gather: (text) => `nullif(array_join(collect_list(${text}), ';'), '')`,
    spread: (rows, list) => `select explode(split(${list}, ';')) as islet_piece from ${rows}`,
    part: splitPart,
  },
};
