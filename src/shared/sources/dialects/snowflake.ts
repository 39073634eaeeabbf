import type { Dialect } from "../dialect.ts";
import {
  aggregating,
  backslashed,
  carrying,
  dayReading,
  hashedRowName,
  isCarriedAsText,
  NONZERO_NUMBER,
  type Spelling,
  STANDARD,
  splitPart,
  withoutZeros,
} from "./common.ts";
import { type Lexicon, oneStatement } from "./lexing.ts";

export const SNOWFLAKE_LEXICON: Lexicon = {
  lineComment: /(?:--|\/\/)[^\n\r]*/,
  nestsComments: false,
  quoted: /'(?:[^'\\]|\\.|'')*'|"(?:[^"]|"")*"|\$\$.*?\$\$/,
};

const literal = (text: string): string => backslashed(text, "'");
const asText = (value: string): string => `cast(${value} as varchar)`;

const numbers = {
  asDouble: (value: string): string => `cast(${value} as double)`,
  // Every sum has 38 digits.
  widened: (value: string): string => value,
};

const spelling: Spelling = {
  // Regular expressions take no text that has a collation.
  text: (value) => `collate(${asText(value)}, '')`,
  wallClock: (instant, timezone) => `cast(convert_timezone(${literal(timezone)}, ${instant}) as timestamp_ntz)`,
  iso: (time) => withoutZeros(`to_char(${time}, 'YYYY-MM-DD"T"HH24:MI:SS.FF9')`),
  matches: (text, pattern) => `regexp_like(${text}, ${literal(pattern)})`,
  instantType: "timestamp_tz",
};

export const snowflakeDialect: Dialect = {
  ...STANDARD,
  ...numbers,
  name: "snowflake",
  title: "Snowflake",
  literal,
  subquery: (sql) => oneStatement(sql, SNOWFLAKE_LEXICON),
  carry: carrying(spelling),
  day: dayReading(spelling),
  toKey: (carried, type) => (isCarriedAsText(type) ? `collate(${carried}, 'utf8')` : carried),
  // A result would round a FLOAT to about ten digits.
  sent: (carried, type) => (type === "double" ? `to_char(${carried}, 'TME')` : carried),
  aggregate: aggregating(numbers),
  cubeColumns: 7,
  asText,
  isNonzero: (value) => spelling.matches(spelling.text(value), NONZERO_NUMBER),
  rowName: (values) => hashedRowName(`hash(${values.join(", ")})`),
  lists: {
    gather: (text) => `nullif(listagg(${text}, ';'), '')`,
    spread: (rows, list) =>
      `select islet_pieces.value as islet_piece from ${rows}, lateral split_to_table(${list}, ';') as islet_pieces`,
    part: splitPart,
  },
};
