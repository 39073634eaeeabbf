import type { ColumnType } from "../../model/column-type.ts";
import { type Refusal, refusal } from "../../problems.ts";
import { postgresDialect } from "../dialects/postgres.ts";
import { notAQuery } from "../refusals.ts";
import type { ResultColumn } from "../source.ts";
import { sqlRefusal } from "./errors.ts";
import { isSqlError, type PostgresSession } from "./session.ts";

const TYPES: Record<ColumnType, string[]> = {
  text: ["text", "varchar", "bpchar", "char", "name", "uuid", "citext"],
  boolean: ["bool"],
  decimal: ["int2", "int4", "int8", "numeric"],
  double: ["float4", "float8"],
  date: ["date"],
  timestamp: ["timestamp"],
  timestamptz: ["timestamptz"],
};
const UNKNOWN_PARAMETER_TYPE = "42P18";

interface CatalogType {
  oid: string;
  name: string;
  kind: string;
  label: string;
}

/** Prepares the statement and runs none of it. */
export async function describeStatement(session: PostgresSession, sql: string): Promise<ResultColumn[]> {
  if (sql.includes("\0")) throw refusal(422, "sql", "The statement has a NUL character.");
  const { columns, types: parameters } = await prepare(session, sql);
  if (parameters.length > 0) throw hasParameters();
  if (!columns?.length) throw notAQuery();
  await refuseUnlessQuery(session, sql);

  // The server reports a domain as its base type.
  const types = await session.query<CatalogType>(`
    select oid::text, typname as name, typtype as kind, pg_catalog.format_type(oid, null) as label
    from pg_catalog.pg_type where oid in (${columns.map((column) => column.type >>> 0).join()})`);
  return columns.map((column) => {
    const type = types.find(({ oid }) => Number(oid) === column.type >>> 0);
    const compares = type?.kind === "e" ? "enum" : type?.name === "citext" ? "caseless" : undefined;
    return { name: column.name, type: type ? columnType(type) : null, typeName: type?.label ?? "unknown", compares };
  });
}

async function prepare(
  session: PostgresSession,
  sql: string,
): Promise<{ columns?: readonly { name: string; type: number }[]; types: readonly number[] }> {
  try {
    return await session.query(sql).describe();
  } catch (error) {
    // A cancellation is left to the session, which knows whether the time ran out.
    if (!isSqlError(error) || error.code.startsWith("57")) throw error;
    throw error.code === UNKNOWN_PARAMETER_TYPE ? hasParameters() : sqlRefusal(error, sql);
  }
}

/** EXPLAIN, SHOW and writes with RETURNING have columns too, but can't be selected from. */
async function refuseUnlessQuery(session: PostgresSession, sql: string): Promise<void> {
  try {
    await session.query(`select from (${postgresDialect.subquery(sql)}) as statement`).describe();
  } catch (error) {
    throw isSqlError(error) && /^(42|0A)/.test(error.code) ? notAQuery() : error;
  }
}

export function columnType({ name, kind }: Pick<CatalogType, "name" | "kind">): ColumnType | null {
  if (kind === "e") return "text";
  if (kind !== "b") return null;
  return (Object.keys(TYPES) as ColumnType[]).find((type) => TYPES[type].includes(name)) ?? null;
}

function hasParameters(): Refusal {
  return refusal(422, "sql", "The statement has parameters, such as $1. Write their values in.");
}
