import type { ControlPlane } from "../control/context.ts";
import { roleUrl } from "../db/upload-logins.ts";
import { dashboardsMentioning } from "../db/uploads.ts";
import type { Extract } from "../model/extract.ts";
import { Refusal } from "../problems.ts";
import { dashboardStub } from "../runs/dashboard-stub.ts";
import { literal } from "../sources/dialects/postgres.ts";
import { describeStatement } from "../sources/postgres/describe.ts";
import { PostgresSession } from "../sources/postgres/session.ts";
import { parsePostgresUrl } from "../sources/postgres/url.ts";

const LIMITS = { timeoutMs: 30_000 };

interface Dependent {
  id: string;
  slug: string;
}

/** The dashboards whose newest version reads an uploaded table, by slug. */
export async function dependentsOf(
  { db, env }: ControlPlane,
  workspaceId: string,
  table: string,
): Promise<Dependent[]> {
  const candidates = await dashboardsMentioning(db, workspaceId, table);
  const url = await roleUrl(env, workspaceId, "reader");
  const mention = new RegExp(`\\b${table}\\b`, "i");
  const dependents: Dependent[] = [];
  for (const { extracts, ...dashboard } of candidates) {
    const statements = statementsOf(extracts).filter((sql) => mention.test(sql));
    if (statements.length > 0 && (await anyReads(url, statements, table))) dependents.push(dashboard);
  }
  return dependents;
}

export async function refreshDependents(control: ControlPlane, workspaceId: string, table: string): Promise<void> {
  const dependents = await dependentsOf(control, workspaceId, table);
  await Promise.all(dependents.map(({ id }) => dashboardStub(control.env.DASHBOARD, id).refresh()));
}

function statementsOf(extracts: Extract[]): string[] {
  const all = extracts.flatMap(({ sql, checks = [] }) => [
    sql,
    ...checks.flatMap((check) => (check.kind === "equals_sql" ? [check.sql] : [])),
  ]);
  return [...new Set(all)];
}

/**
 * The word may only be a column's name or an alias. Preparing a statement locks the tables that it reads, so the
 * database can tell. A statement that can't be prepared counts as reading the table.
 */
async function anyReads(url: string, statements: string[], table: string): Promise<boolean> {
  let session: PostgresSession | undefined;
  try {
    const opened = await PostgresSession.open(parsePostgresUrl(url));
    session = opened;
    return await opened.statement(LIMITS, async () => {
      for (const sql of statements) await describeStatement(opened, sql);
      const locks = await opened.query(`
        select from pg_locks where pid = pg_backend_pid() and relation = to_regclass(${literal(table)})`);
      return locks.length > 0;
    });
  } catch (error) {
    if (error instanceof Refusal) return true;
    throw error;
  } finally {
    await session?.close();
  }
}
