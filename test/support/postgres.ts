import { randomBytes } from "node:crypto";
import postgres, { type Sql } from "postgres";
import { inject } from "vitest";

export { freePort, type PostgresServer, startPostgres } from "./postgres-server.ts";

export interface TestDatabase {
  url: string;
  sql: Sql;
  drop(): Promise<void>;
}

/** An empty database on the server that the test run shares. */
export async function createDatabase(): Promise<TestDatabase> {
  const name = `test_${randomBytes(6).toString("hex")}`;
  await administer(`create database ${name}`);
  const url = new URL(name, inject("postgresUrl")).href;
  const sql = postgres(url, { onnotice: () => {} });
  return {
    url,
    sql,
    async drop() {
      await sql.end({ timeout: 0 });
      await administer(`drop database if exists ${name} with (force)`);
    },
  };
}

async function administer(statement: string): Promise<void> {
  const sql = postgres(inject("postgresUrl"), { max: 1, onnotice: () => {} });
  await sql.unsafe(statement).finally(() => sql.end());
}
