import type { Dialect } from "../dialect.ts";
import {
  aggregating,
  carrying,
  dayReading,
  NONZERO_NUMBER,
  type Spelling,
  STANDARD,
  splitPart,
  withoutZeros,
} from "./common.ts";
import { type Lexicon, oneStatement, withHoisted } from "./lexing.ts";

export const REDSHIFT_LEXICON: Lexicon = {
  lineComment: /--[^\n\r]*/,
  nestsComments: true,
  quoted: /'(?:[^'\\]|\\.|'')*'|"(?:[^"]|"")*"|(?<dollars>\$(?:[A-Za-z_]\w*)?\$).*?\k<dollars>/,
};

const literal = (text: string): string => `'${text.replace(/['\\]/g, "$&$&")}'`;
/** With no length it would be cut to 256 bytes. */
const asText = (value: string): string => `cast(${value} as varchar(65535))`;

const numbers = {
  asDouble: (value: string): string => `cast(${value} as double precision)`,
  // An integer becomes a decimal, whose sum has 38 digits, and a decimal keeps its scale.
  widened: (value: string): string => `(${value} + cast(0 as decimal(1, 0)))`,
};

const spelling: Spelling = {
  text: (value) => `collate(${asText(value)}, 'case_sensitive')`,
  // A boolean can't be cast to text.
  boolean: (value) => `case when ${value} then 'true' when not ${value} then 'false' end`,
  wallClock: (instant, timezone) => `timezone(${literal(timezone)}, ${instant})`,
  iso: (time) => withoutZeros(`to_char(${time}, 'YYYY-MM-DD"T"HH24:MI:SS.US')`),
  matches: (text, pattern) => `${text} ~ ${literal(pattern)}`,
  instantType: "timestamptz",
};

export const redshiftDialect: Dialect = {
  ...STANDARD,
  ...numbers,
  name: "redshift",
  title: "Redshift",
  literal,
  subquery: (sql) => oneStatement(sql, REDSHIFT_LEXICON),
  finish: (sql) => withHoisted(sql, REDSHIFT_LEXICON, "recursive"),
  carry: carrying(spelling),
  day: dayReading(spelling),
  // Comparisons ignore spaces at the end, so a key ends in a character that sorts before any other.
  toKey: (carried, type) => (type === "text" ? `(${carried} || chr(1))` : carried),
  fromKey: (key, type) => (type === "text" ? `left(${key}, length(${key}) - 1)` : key),
  aggregate: aggregating(numbers),
  asText,
  isNonzero: (value) => spelling.matches(spelling.text(value), NONZERO_NUMBER),
  rowName: (values) => `cast(row_number() over (order by ${values.join(", ")}) as varchar(20))`,
  sortable(column: string, type: string): string {
    if (type === "hllsketch") return `hll_cardinality(${column})`;
    return /^(geometry|geography)$/.test(type) ? `st_asewkt(${column})` : column;
  },
  lists: {
    gather: (text) => `listagg(${text}, ';')`,
    spread: (rows, list) => `select ${asText("islet_element")} as islet_piece
      from (select split_to_array(${list}, ';') as pieces from ${rows}) as islet_lists, islet_lists.pieces as islet_element`,
    part: splitPart,
  },
};
