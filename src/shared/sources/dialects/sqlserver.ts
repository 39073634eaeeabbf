import type { ColumnType } from "../../model/column-type.ts";
import type { Dialect } from "../dialect.ts";
import { aggregating, carrying, isCarriedAsText, STANDARD } from "./common.ts";
import { oneStatement } from "./lexing.ts";
import { finish, SQLSERVER_LEXICON } from "./sqlserver-clauses.ts";
import { dayInZone, inUtc } from "./sqlserver-days.ts";

const DAY = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]";
const TIME = "[T ][0-9][0-9]:[0-9][0-9]%";

const asText = (value: string): string => `cast(${value} as nvarchar(max))`;
const concat = (texts: string[]): string => texts.join(" + ");

const numbers = {
  asDouble: (value: string): string => `cast(${value} as float)`,
  // An integer becomes a decimal, whose sum has 38 digits, and a decimal keeps its scale.
  widened: (value: string): string => `(${value} + cast(0 as decimal(1, 0)))`,
};

/** RTRIM takes only spaces before SQL Server 2022. */
function trimmed(text: string, character: string): string {
  return `replace(rtrim(replace(${text}, '${character}', ' ')), ' ', '${character}')`;
}

function iso(time: string): string {
  return trimmed(trimmed(`replace(convert(varchar(27), cast(${time} as datetime2), 121), ' ', 'T')`, "0"), ".");
}

function day(value: string, type: ColumnType, timezone: string): string {
  if (type === "date" || type === "timestamp") return `cast(${value} as date)`;
  if (type === "timestamptz") return dayInZone(value, timezone);
  const text = `(${asText(value)} collate Latin1_General_100_BIN2)`;
  const instant = `try_cast(${value} as datetimeoffset)`;
  return `case
    when ${text} like '${DAY}${TIME}' and substring(${text}, 17, 100) not like '%[^0-9:.]%' then left(${text}, 10)
    when ${text} like '${DAY}${TIME}' and ${instant} is not null then ${dayInZone(instant, timezone)}
    else ${text} end`;
}

/**
 * Even a binary collation ignores spaces at the end, so a key ends in a character that sorts before any other.
 * It is UTF-8, since UTF-16 puts emoji before U+E000.
 */
function toKey(carried: string, type: ColumnType): string {
  if (!isCarriedAsText(type)) return carried;
  return `(cast(${asText(carried)} collate Latin1_General_100_BIN2_UTF8 as varchar(max)) + char(1))`;
}

export const sqlserverDialect: Dialect = {
  ...STANDARD,
  ...numbers,
  name: "sqlserver",
  title: "SQL Server",
  quote: (name) => `[${name.replaceAll("]", "]]")}]`,
  // A backslash before a line break would join the lines.
  literal: (text) => `N'${text.replaceAll("'", "''").replace(/\\(?=[\r\n])/g, "\\' + N'")}'`,
  subquery: (sql) => oneStatement(sql, SQLSERVER_LEXICON),
  finish,
  limit: (select, rows) => select.replace("select", `select top (${rows})`),
  carry: carrying({
    text: asText,
    boolean: (value) => `case when ${value} = 1 then 'true' when ${value} = 0 then 'false' end`,
    concat,
    wallClock: inUtc,
    iso,
  }),
  day,
  toKey,
  fromKey: (key, type) => (isCarriedAsText(type) ? `left(${asText(key)}, len(${asText(key)}) - 1)` : key),
  nullsLast: (value) => `case when ${value} is null then 1 else 0 end, ${value}`,
  aggregate: aggregating(numbers, { count: "count_big", stddev: "stdev", variance: "var" }),
  inlineCap: { rows: 5000, bytes: 2_000_000 },
  asText,
  concat,
  // With no style, money would be rounded to cents.
  isNonzero: (value) => `try_cast(convert(varchar(100), ${value}, 126) as float) <> 0`,
  rowName: (values) => `cast(row_number() over (order by ${values.join(", ")}) as varchar(20))`,
  sortable(column: string, type: string): string {
    if (/^(image|geography|geometry)$/.test(type)) return `cast(${column} as varbinary(max))`;
    return /^(xml|n?text|json|vector)$/.test(type) ? asText(column) : column;
  },
  lists: {
    gather: (text) => `string_agg(${asText(text)}, ';')`,
    spread: (rows, list) =>
      `select islet_pieces.value as islet_piece from ${rows} cross apply string_split(${list}, ';') as islet_pieces`,
    part: (text, index) => `json_value('["' + replace(${text}, '|', '","') + '"]', '$[${index}]')`,
  },
};
