import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import postgres from "postgres";
import { cachePath, postgresBinaries } from "../test/support/postgres-binaries.ts";
import { type PostgresServer, startPostgres } from "../test/support/postgres-server.ts";

/** The server at BENCH_POSTGRES_URL, or one whose data is kept between runs. */
export async function startWarehouse(): Promise<PostgresServer> {
  const url = process.env.BENCH_POSTGRES_URL;
  if (url) return { url, stop: async () => {} };
  const settings = { wal_level: "minimal", max_wal_senders: "0" };
  return startPostgres({ directory: cachePath("bench-postgres"), settings });
}

/** The URL of a database that holds the generator's table. It is made once for each text. */
export async function loadDatabase(serverUrl: string, generator: string): Promise<string> {
  const name = `islet_bench_${createHash("sha256").update(generator).digest("hex").slice(0, 12)}`;
  if ((await run(serverUrl, `select from pg_database where datname = '${name}'`)) === 0) {
    // Renamed when it is whole, so that an interrupted load is not taken for data.
    const draft = `${name}_draft`;
    await run(serverUrl, `drop database if exists ${draft} with (force)`, `create database ${draft}`);
    await run(withDatabase(serverUrl, draft), generator, "vacuum (freeze, analyze) orders");
    await run(serverUrl, `alter database ${draft} rename to ${name}`);
  }
  return withDatabase(serverUrl, name);
}

/** Has psql copy the statement's rows to the null device. */
export async function copyWithPsql(databaseUrl: string, sql: string): Promise<void> {
  const url = new URL(databaseUrl);
  const env = { ...process.env, PGPASSWORD: decodeURIComponent(url.password) };
  url.password = "";
  const args = ["--no-psqlrc", "--command", `copy (${sql}) to stdout`, url.href];
  // The psql on PATH may be a wrapper script, whose start would count as copying.
  const beside = join(realpathSync(join(postgresBinaries(), "initdb")), "..", "psql");
  const psql = spawn(existsSync(beside) ? beside : "psql", args, { env, stdio: ["ignore", "ignore", "inherit"] });
  const [status] = await once(psql, "exit");
  if (status !== 0) throw new Error(`psql exited with status ${status}`);
}

/** Returns the last statement's count of rows. */
async function run(url: string, ...statements: string[]): Promise<number> {
  const sql = postgres(url, { max: 1, onnotice: () => {} });
  try {
    let count = 0;
    for (const statement of statements) count = (await sql.unsafe(statement)).length;
    return count;
  } finally {
    await sql.end();
  }
}

function withDatabase(serverUrl: string, name: string): string {
  const url = new URL(serverUrl);
  url.pathname = name;
  return url.href;
}
