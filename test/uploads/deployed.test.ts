// The deployed path: a real server, on which Islet has what Neon's owner has and is no superuser.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import postgres, { type Sql } from "postgres";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { ControlEnv } from "../../src/shared/control/context.ts";
import { openDatabase } from "../../src/shared/db/client.ts";
import { newCredentialsKey } from "../../src/shared/db/credentials.ts";
import { databaseName, roleUrl } from "../../src/shared/db/upload-logins.ts";
import { openPostgres } from "../../src/shared/sources/postgres/postgres.ts";
import { provision } from "../../src/shared/uploads/provision.ts";
import { sweepSpools } from "../../src/shared/uploads/sweep.ts";
import { UploadTables } from "../../src/shared/uploads/tables.ts";
import { answered, revenue, spec } from "../api/support.ts";
import { readAll } from "../sources/support.ts";
import { type PostgresServer, startPostgres } from "../support/postgres.ts";
import { type Stack, startStack } from "../support/stack.ts";
import { type Caller, call, newWorkspace, noSpools, put, salesCsv, select, spoolKeys } from "./support.ts";

let server: PostgresServer;
let dataDir: string;
let stack: Stack;
let env: { UPLOADS_DATABASE_URL: string; CREDENTIALS_KEY: string };
let workspace: Caller & { id: string };
/** The superuser, in the workspace's database. */
let inside: Sql;

function connect(url: string) {
  return postgres(url, { onnotice: () => {} });
}

async function ask(url: string, statement: string) {
  const sql = connect(url);
  return sql.unsafe(statement).finally(() => sql.end());
}

beforeAll(async () => {
  server = await startPostgres();
  await ask(server.url, "create role owner login createdb createrole password 'of the owner'");
  const url = Object.assign(new URL(server.url), { username: "owner", password: "of the owner" });
  env = { UPLOADS_DATABASE_URL: url.href, CREDENTIALS_KEY: newCredentialsKey() };
  dataDir = await mkdtemp(join(tmpdir(), "islet-uploads-"));
  stack = await startStack({ dataDir, vars: env });
  workspace = await newWorkspace(stack);
  inside = connect(new URL(databaseName(workspace.id), server.url).href);
});
afterAll(async () => {
  await inside.end({ timeout: 0 });
  await stack.stop();
  await server.stop();
  await rm(dataDir, { recursive: true });
});

async function openReader() {
  const source = await openPostgres(await roleUrl(env, workspace.id, "reader"));
  onTestFinished(() => source.close());
  return source;
}

function someoneWaits() {
  return expect.poll(() => inside`select from pg_locks where not granted`).not.toHaveLength(0);
}

function total() {
  return select(workspace, "select sum(amount) as total from sales").then(([row]) => row.total);
}

test("the first upload makes the workspace's database", async () => {
  await answered(put(workspace, "sales", salesCsv(3, 10)), 201);
  expect(await total()).toBe(30);
});

test("its roles enter no other workspace's database, and the reader changes nothing", async () => {
  const other = crypto.randomUUID();
  await Promise.all([1, 2, 3].map(() => provision(env, other)));
  for (const role of ["reader", "writer"] as const) {
    const url = await roleUrl(env, workspace.id, role);
    await expect(ask(new URL(databaseName(other), url).href, "select")).rejects.toThrow(
      /permission denied for database/,
    );
    await expect(ask(url, "create role more")).rejects.toThrow(/permission denied/);
  }
  const reader = await roleUrl(env, workspace.id, "reader");
  for (const sql of ["delete from sales", "create table t ()", "create temp table t ()", "create schema s"]) {
    await expect(ask(reader, sql), sql).rejects.toThrow(/permission denied/);
  }
});

test("a transaction that began before an upload sees the new table whole", async () => {
  const source = await openReader();
  await answered(put(workspace, "sales", salesCsv(200_000, 1)), 200);
  expect(await readAll(source, "select count(*) from sales")).toEqual([["200000"]]);
});

test("a transaction that has read the table keeps it, and the upload waits", async () => {
  const source = await openReader();
  await readAll(source, "select 1 from sales limit 1");
  const upload = put(workspace, "sales", salesCsv(2, 7));
  await someoneWaits();
  expect(await total()).toBe(200_000);
  expect(await readAll(source, "select count(*) from sales")).toEqual([["200000"]]);
  await source.close();
  await answered(upload, 200);
  expect(await total()).toBe(14);
});

test("loads from two isolates at once don't mix, and one that fails midway leaves nothing", async () => {
  async function load(value: string, lastRow = value) {
    const tables = await UploadTables.open(env, workspace.id);
    async function* copyText() {
      for (const text of [`${value.padStart(20)}\n`.repeat(110_000), `${lastRow}\n`])
        yield new TextEncoder().encode(text);
    }
    const columns = [{ name: "n", header: "n", type: "integer" }];
    const table = { columns, rows: 110_001, warnings: [], copyText };
    return tables.replace("contested", value, table, () => {}).finally(() => tables.close());
  }
  expect((await Promise.all([load("1"), load("2")])).sort()).toEqual([false, true]);
  await expect(load("3", "three")).rejects.toThrow(/invalid input syntax/);
  expect(await inside`select count(*)::int from contested where n < 3 group by n`).toEqual([{ count: 110_001 }]);
  expect(await inside`select from pg_tables where tablename like 'loading%'`).toHaveLength(0);
});

test("of two isolates that want one new name, one gets it and the other is told", async () => {
  async function load(value: number) {
    const tables = await UploadTables.open(env, workspace.id);
    onTestFinished(() => tables.close());
    async function* copyText() {
      yield new TextEncoder().encode(`${value}\n`);
    }
    await tables.requireFree("wanted").catch((error) => tables.close().then(() => Promise.reject(error)));
    const table = { columns: [{ name: "n", header: "n", type: "integer" }], rows: 1, warnings: [], copyText };
    return tables.replace("wanted", `spool${value}`, table, () => {}).then(() => value);
  }
  const outcomes = await Promise.all([1, 2].map((value) => load(value).catch(({ code }) => code)));
  const [{ n }] = await inside`select n from wanted`;
  expect(outcomes.sort()).toEqual([n, "exists"]);
  await inside`drop table wanted`;
});

test("a workspace's tables and bytes are limited, and a replaced table frees its share", async () => {
  async function load(name: string, quota: { tables: number; bytes: number }) {
    const tables = await UploadTables.open(env, workspace.id);
    async function* copyText() {
      yield new TextEncoder().encode("1\n");
    }
    const table = { columns: [{ name: "n", header: "n", type: "integer" }], rows: 1, warnings: [], copyText };
    return tables.replace(name, name, table, () => {}, quota).finally(() => tables.close());
  }
  await expect(load("third", { tables: 2, bytes: 2 ** 30 })).rejects.toThrow(/limit of 2 uploaded tables/);
  await expect(load("third", { tables: 3, bytes: 2 ** 20 })).rejects.toThrow(/GiB in uploaded tables/);
  expect(await load("contested", { tables: 2, bytes: 2 ** 20 })).toBe(false);
});

test("roles whose passwords no longer fit are mended by the next upload", async () => {
  await provision({ ...env, CREDENTIALS_KEY: newCredentialsKey() }, workspace.id);
  await answered(put(workspace, "rates", "rate\n2\n"), 201);
  expect(await total()).toBe(14);
});

test("after a crash between the commit and the refreshes, the cron trigger starts them", async () => {
  const sql = "select day, region, amount * (select max(rate) from rates) as amount from sales";
  const text = spec({ connection: "uploads", sql });
  const { url } = await answered(call(workspace, "PUT", "/v1/dashboards/owed", text, "application/yaml"), 201);
  await expect.poll(() => revenue(url)).toBe(28);

  // The search for dashboards prepares their statements, and so stops at this lock.
  await inside.begin(async (locking) => {
    await locking`lock table rates`;
    put(workspace, "sales", salesCsv(5, 5)).catch(() => {});
    await someoneWaits();
    stack.workerd.kill("SIGKILL");
    await stack.stop();
  });
  stack = await startStack({ dataDir, vars: env });
  workspace.url = stack.url;
  const link = stack.url + new URL(url).pathname;
  expect([await total(), await revenue(link)]).toEqual([25, 28]);
  await stack.fireCron();
  await expect.poll(() => revenue(link)).toBe(50);
  await noSpools(stack);
});

test("a spool that was never loaded is swept once it is old", async () => {
  const SNAPSHOTS = await stack.miniflare.getR2Bucket("SNAPSHOTS", "islet-api");
  await SNAPSHOTS.put(`spools/${workspace.id}/sales/${crypto.randomUUID()}/0`, "day,");
  await stack.fireCron();
  expect(await spoolKeys(stack)).toHaveLength(1);
  const control = { db: openDatabase(stack.databaseUrl), env: { ...env, SNAPSHOTS } as unknown as ControlEnv };
  await sweepSpools(control, Date.now() + 2 * 60 * 60_000);
  expect(await spoolKeys(stack)).toEqual([]);
});

test("while the server is down, an upload is a 503 that names no address", async () => {
  await server.stop();
  const answer = await answered(put(workspace, "sales", salesCsv(1, 1)), 503);
  expect(JSON.stringify(answer)).not.toContain("127.0.0.1");
  await noSpools(stack);
});
