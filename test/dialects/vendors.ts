/** What each vendor's SQL has and lacks, as far as Islet's statements and the tests' own go. */
import { BIGQUERY_LEXICON } from "../../src/shared/sources/dialects/bigquery.ts";
import { DATABRICKS_LEXICON } from "../../src/shared/sources/dialects/databricks.ts";
import { REDSHIFT_LEXICON } from "../../src/shared/sources/dialects/redshift.ts";
import { SNOWFLAKE_LEXICON } from "../../src/shared/sources/dialects/snowflake.ts";
import { SQLSERVER_LEXICON } from "../../src/shared/sources/dialects/sqlserver-clauses.ts";

export const WAREHOUSES = ["bigquery", "snowflake", "redshift", "databricks", "sqlserver"] as const;

const NUMBERS = {
  int: "int",
  integer: "int",
  bigint: "bigint",
  smallint: "smallint",
  decimal: "numeric",
  numeric: "numeric",
  date: "date",
};
const POSTGRES_ONLY =
  /\b(distinct on|materialized|ctid|tableoid|string_to_array|ordinality|pg_proc|pg_foreign_table|jsonb\w*|collate ")|#/;
const FILTER = /\bfilter \(/;
const UNORDERED_NUMBERS = /\b(row_number|rank|dense_rank) \( \) over \( (partition by ((?!order by)[^()])*)?\)/;
const TOP = /\bselect (distinct )?top\b/;
const ORDERED_AGGREGATE = /\b(mode|percentile_cont|percentile_disc|median) \(/;

/** `value` is translated text, and `name` the vendor's name for its binary collation. */
const collating =
  (...names) =>
  (value, name) => {
    if (!names.includes(name)) throw new Error(`No binary collation is called ${name}`);
    return `(${value} collate "C")`;
  };
const hash = (...values) => `hashtextextended(cast(row(${values}) as text), 0)`;
const parseJson = (text) => `cast(${text} as jsonb)`;
const printJson = (value) => `cast(to_json(${value}) as text)`;
const split = (text, mark) => `(string_to_array(${text}, ${mark}))`;
const listagg = (text, mark) => `string_agg(${text}, ${mark})`;
const approximate = (value) => `count(distinct ${value})`;

/**
 * `rejects` are tried on the words of a statement, lower-cased and one space apart, with strings emptied.
 * `calls` rewrite a function from its translated arguments. Those in `defined` are in vendor-functions.sql.
 */
export const VENDORS = {
  bigquery: {
    lexicon: BIGQUERY_LEXICON,
    nameQuotes: "`",
    cubeColumns: 12,
    rejects: [
      POSTGRES_ONLY,
      FILTER,
      TOP,
      ORDERED_AGGREGATE,
      /: :|~|\blateral\b|\( values\b|\( with recursive\b|\bnatural\b|\bto_json \(/,
      /\b(union|except|intersect) (?!all|distinct)(select|\( select)/,
      /\) as \S+ \(/,
    ],
    types: {
      ...NUMBERS,
      int64: "bigint",
      bignumeric: "numeric",
      float64: "float8",
      string: "text",
      bool: "boolean",
      boolean: "boolean",
      datetime: "timestamp",
      timestamp: "timestamptz",
    },
    defined: ["datetime", "format_datetime"],
    calls: {
      collate: collating("''"),
      regexp_contains: (text, pattern) => `(${text} ~ ${pattern})`,
      struct: (...values) => `row(${values})`,
      parse_json: parseJson,
      to_json_string: printJson,
      farm_fingerprint: hash,
      split,
      safe_offset: (index) => `${index} + 1`,
      any_value: (value) => `(array_agg(${value}))[1]`,
      approx_count_distinct: approximate,
      countif: (condition) => `count(*) filter (where ${condition})`,
    },
  },
  snowflake: {
    lexicon: SNOWFLAKE_LEXICON,
    nameQuotes: '"',
    cubeColumns: 7,
    rejects: [POSTGRES_ONLY, FILTER, UNORDERED_NUMBERS, /~|\bunnest \(|\bmode \( \)/],
    types: {
      ...NUMBERS,
      bigint: "numeric(38, 0)",
      number: "numeric",
      double: "float8",
      float: "float8",
      varchar: "text",
      string: "text",
      text: "text",
      boolean: "boolean",
      timestamp: "timestamp",
      timestamp_ntz: "timestamp",
      timestamp_tz: "timestamptz",
      timestamp_ltz: "timestamptz",
    },
    defined: ["convert_timezone", "to_char", "split_to_table", "flatten"],
    calls: {
      collate: collating("''", "'utf8'"),
      regexp_like: (text, pattern) => `(${text} ~ ('^(' || ${pattern} || ')$'))`,
      hash,
      listagg,
      hex_encode: (text) => `encode(convert_to(${text}, 'UTF8'), 'hex')`,
      parse_json: parseJson,
      to_json: printJson,
      approx_count_distinct: approximate,
    },
  },
  redshift: {
    lexicon: REDSHIFT_LEXICON,
    nameQuotes: '"',
    cubeColumns: 12,
    rejects: [
      POSTGRES_ONLY,
      FILTER,
      /\b(lateral|unnest|string_agg|to_json)\b|\( values\b|\( with recursive\b|\b(mode|percentile_disc) \(/,
    ],
    types: {
      ...NUMBERS,
      "double precision": "float8",
      float8: "float8",
      float: "float8",
      varchar: "varchar",
      text: "varchar(256)",
      boolean: "boolean",
      timestamp: "timestamp",
      timestamptz: "timestamptz",
    },
    defined: [],
    calls: {
      collate: collating("'case_sensitive'"),
      json_parse: parseJson,
      json_serialize: printJson,
      listagg,
      split_to_array: split,
    },
  },
  databricks: {
    lexicon: DATABRICKS_LEXICON,
    nameQuotes: "`",
    cubeColumns: 12,
    rejects: [POSTGRES_ONLY, UNORDERED_NUMBERS, TOP, /~|\bunnest \(/],
    types: {
      ...NUMBERS,
      double: "float8",
      float: "float4",
      string: "text",
      boolean: "boolean",
      timestamp_ntz: "timestamp",
      timestamp: "timestamptz",
    },
    defined: ["convert_timezone", "make_dt_interval", "unix_micros", "posexplode"],
    calls: {
      collate: collating("'UTF8_BINARY'"),
      regexp_like: (text, pattern) => `(${text} ~ ${pattern})`,
      struct: (...values) => `row(${values})`,
      array: (...values) => `array[${values}]`,
      xxhash64: hash,
      split,
      explode: (array) => `unnest(${array})`,
      collect_list: (value) => `array_agg(${value})`,
      array_join: (array, mark) => `array_to_string(${array}, ${mark})`,
      approx_count_distinct: approximate,
    },
  },
  sqlserver: {
    lexicon: SQLSERVER_LEXICON,
    nameQuotes: '["',
    cubeColumns: 12,
    rejects: [
      POSTGRES_ONLY,
      FILTER,
      UNORDERED_NUMBERS,
      ORDERED_AGGREGATE,
      /: :|\| \||\( with\b|\b(limit|nulls|lateral|using|natural|recursive|true|false)\b/,
      /\b(unnest|to_json|least|length|chr|stddev_samp|var_samp) \(|\bgroup by (cube \( )?\d/,
    ],
    types: {
      ...NUMBERS,
      float: "float8",
      real: "float4",
      nvarchar: "text",
      varchar: "text",
      varbinary: "bytea",
      bit: "boolean",
      datetime: "timestamp",
      datetime2: "timestamp",
      datetimeoffset: "timestamptz",
    },
    defined: ["switchoffset", "string_split"],
    calls: {
      json_value: (text, path) => `(jsonb_path_query_first(cast(${text} as jsonb), ${path}) #>> '{}')`,
      count_big: (value) => `count(${value})`,
      stdev: (value) => `stddev_samp(${value})`,
      var: (value) => `var_samp(${value})`,
      len: (text) => `length(rtrim(${text}))`,
      char: (code) => `chr(${code})`,
      isnull: (value, otherwise) => `coalesce(${value}, ${otherwise})`,
      convert: (_type, value, style) =>
        style === "126" ? `cast(${value} as text)` : `sqlserver.styled(${value}, ${style})`,
      dateadd: (unit, count, time) => `(${time} + (${count}) * interval '1 ${unit}')`,
      approx_count_distinct: approximate,
    },
  },
};
