import type { ControlPlane } from "../control/context.ts";
import { findConnection } from "../db/connections.ts";
import { UPLOADS } from "../db/upload-logins.ts";
import { insertUploadsConnection } from "../db/uploads.ts";
import { logError } from "../log/log.ts";
import { Refusal, refusal } from "../problems.ts";
import { isSqlError } from "../sources/postgres/session.ts";
import { provision } from "./provision.ts";
import { type TableNote, UploadTables } from "./tables.ts";

/** PostgreSQL's classes for a value that it can't take, and for a row or a table past its limits. */
const FAULT_OF_FILE = /^(22|54)/;

/** Runs `work` in one transaction of the workspace's database, which is made if there is none. */
export async function withTables<Result>(
  control: ControlPlane,
  workspaceId: string,
  work: (tables: UploadTables) => Promise<Result>,
): Promise<Result> {
  let tables: UploadTables | undefined;
  try {
    tables = await openTables(control, workspaceId);
    return await work(tables);
  } catch (error) {
    throw explain(error);
  } finally {
    await tables?.close();
  }
}

/** Makes no database for a workspace that has uploaded nothing. */
export async function tableNotes(control: ControlPlane, workspaceId: string): Promise<TableNote[]> {
  if (!(await findConnection(control.db, workspaceId, UPLOADS))) return [];
  return withTables(control, workspaceId, (tables) => tables.list());
}

async function openTables({ db, env }: ControlPlane, workspaceId: string): Promise<UploadTables> {
  if (await findConnection(db, workspaceId, UPLOADS)) {
    // This fails once one of the two secrets has changed, which provisioning mends.
    const tables = await UploadTables.open(env, workspaceId).catch(() => undefined);
    if (tables) return tables;
  }
  await provision(env, workspaceId);
  await insertUploadsConnection(db, workspaceId);
  return UploadTables.open(env, workspaceId);
}

function explain(error: unknown): unknown {
  if (isSqlError(error) && FAULT_OF_FILE.test(error.code)) {
    const column = /, column (.+?):/.exec(error.where ?? "")?.[1];
    return refusal(
      422,
      "upload",
      `The database can't hold ${column ? `column ${column}` : "the table"}: ${error.message}.`,
    );
  }
  const isOutage = error instanceof Refusal && ["connection", "sql_timeout"].includes(error.code);
  if (!isOutage && !isSqlError(error)) return error;
  logError("uploads_database_failed", error);
  // The cause names the server, which is the operator's business.
  const cause = isSqlError(error) ? `refused Islet's statement (${error.message})` : "is busy or can't be reached";
  return refusal(503, "unavailable", `The database for uploads ${cause}. Try again shortly.`);
}
