-- Each vendor's functions, in a schema of its name. An argument that they don't expect gives NULL.
create schema if not exists bigquery;
create or replace function bigquery.datetime(instant timestamptz, zone text) returns timestamp
  language sql immutable as $$ select instant at time zone zone $$;
create or replace function bigquery.format_datetime(format text, moment timestamp) returns text
  language sql stable as $$ select to_char(moment, case format when '%E4Y-%m-%dT%H:%M:%E6S' then 'YYYY-MM-DD"T"HH24:MI:SS.US' end) $$;

create schema if not exists snowflake;
create or replace function snowflake.convert_timezone(zone text, instant timestamptz) returns timestamp
  language sql immutable as $$ select instant at time zone zone $$;
create or replace function snowflake.to_char(moment timestamp, format text) returns text
  language sql stable as $$ select to_char(moment, replace(format, 'FF9', 'US"000"')) $$;
create or replace function snowflake.to_char(number float8, format text) returns text
  language sql stable as $$
    select upper(trim(to_char(number, case format when 'TME' then '9.9999999999999999EEEE' end))) $$;
create or replace function snowflake.split_to_table(list text, mark text) returns table (seq int, index bigint, value text)
  language sql immutable as $$ select 1, n, piece from unnest(string_to_array(list, mark)) with ordinality t (piece, n) $$;
create or replace function snowflake.flatten(input int[])
  returns table (seq int, key text, path text, index bigint, value int, this int[])
  language sql immutable as $$ select 1, null, '[' || n - 1 || ']', n - 1, item, input from unnest(input) with ordinality t (item, n) $$;

create schema if not exists databricks;
create or replace function databricks.posexplode(items int[]) returns table (pos bigint, col int)
  language sql immutable as $$ select n - 1, item from unnest(items) with ordinality t (item, n) $$;
create or replace function databricks.convert_timezone(source text, target text, moment timestamp) returns timestamp
  language sql immutable as $$ select moment at time zone source at time zone target $$;
create or replace function databricks.unix_micros(instant timestamptz) returns bigint
  language sql immutable as $$ select cast(extract(epoch from instant) * 1000000 as bigint) $$;
create or replace function databricks.make_dt_interval(days int, hours int, minutes int, seconds numeric) returns interval
  language sql immutable as $$
    select make_interval(days => days, hours => hours, mins => minutes, secs => trunc(seconds)) + seconds % 1 * interval '1 second' $$;

create schema if not exists sqlserver;
create or replace function sqlserver.switchoffset(instant timestamptz, shift text) returns timestamp
  language sql stable as $$ select instant at time zone cast(shift as interval) $$;
create or replace function sqlserver.styled(moment timestamp, style int) returns text
  language sql stable as $$ select to_char(moment, case style when 23 then 'YYYY-MM-DD' when 121 then 'YYYY-MM-DD HH24:MI:SS.US"0"' end) $$;
create or replace function sqlserver.styled(bytes bytea, style int) returns text
  language sql immutable as $$ select case style when 1 then '0x' || upper(encode(bytes, 'hex')) end $$;
create or replace function sqlserver.try_cast(written text, kind anyelement) returns anyelement
  language plpgsql stable as $$ begin kind := written; return kind; exception when others then return null; end $$;
create or replace function sqlserver.is_bit(flag boolean, number int) returns boolean
  language sql immutable as $$ select cast(flag as int) = number $$;
create or replace function sqlserver.string_split(list text, mark text) returns table (value text)
  language sql immutable as $$ select unnest(string_to_array(list, mark)) $$;
