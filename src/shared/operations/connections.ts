import type { Author } from "../control/context.ts";
import { removePreviewsOn } from "../control/preview-removal.ts";
import { syncAfterCommit } from "../control/sync.ts";
import {
  type Connection,
  deleteConnection,
  findConnection,
  insertConnection,
  replaceCredentials,
  SELF,
} from "../db/connections.ts";
import { encryptCredentials } from "../db/credentials.ts";
import { requireRoom } from "../db/quotas.ts";
import { sourceOpener } from "../db/source-opener.ts";
import { requirePublicAddress } from "../net/public-address.ts";
import { Refusal, refusal } from "../problems.ts";
import { newId } from "../secrets.ts";
import { SettingRefusal } from "../sources/http/faults.ts";
import { openSource } from "../sources/open.ts";
import { readRows } from "../sources/read-rows.ts";
import type { SourceSettings } from "../sources/settings.ts";
import type { TableFilter, TableList } from "../sources/source.ts";
import { withSource } from "../sources/with-source.ts";

/** Long enough for most warehouses to wake. */
const LIMITS = { timeoutMs: 60_000 };

export type ConnectionSettings = SourceSettings & { delivery?: Connection["delivery"] };

export async function createConnection(
  author: Author,
  name: string,
  { delivery = "served", ...settings }: ConnectionSettings,
): Promise<Connection> {
  await requireRoom(author.db, author.workspaceId, "connections");
  const connection: Connection = { id: newId(), name, type: settings.type, delivery };
  const credentials = await provenCredentials(author, connection.id, settings);
  await insertConnection(author.db, { ...connection, workspaceId: author.workspaceId, credentials });
  return connection;
}

/** The dashboards that read the connection refresh, and serve their last figures until that lands. */
export async function changeConnection(
  author: Author,
  connection: Connection,
  { delivery = connection.delivery, ...settings }: ConnectionSettings,
): Promise<void> {
  for (const [field, wanted] of [["type", settings.type] as const, ["delivery", delivery] as const]) {
    if (wanted === connection[field]) continue;
    const cause = `The connection is ${connection[field]}, and that can't change, since its dashboards depend on it.`;
    throw refusal(400, "bad_request", `${cause} Add another connection, and publish them on that.`, `/${field}`);
  }
  const credentials = await provenCredentials(author, connection.id, settings);
  const readers = await replaceCredentials(author.db, connection.id, credentials);
  await Promise.all(readers.map((reader) => syncAfterCommit(author, reader)));
}

export async function removeConnection(author: Author, nameOrId: string): Promise<void> {
  const connection = await requireOwnConnection(author, nameOrId);
  await removePreviewsOn(author, connection.id);
  await deleteConnection(author.db, connection);
}

/** One that an author added, and so may change. */
export async function requireOwnConnection(author: Author, nameOrId: string): Promise<Connection> {
  const connection = nameOrId === SELF ? undefined : await requireConnection(author, nameOrId);
  if (connection && connection.type !== "uploads") return connection;
  throw refusal(400, "bad_request", `"${connection?.name ?? SELF}" is built in, and can't be changed or removed.`);
}

/** The tables and columns that a connection may read. `self` and `uploads` have them too. */
export async function connectionSchema(author: Author, nameOrId: string, filter: TableFilter = {}): Promise<TableList> {
  const id = nameOrId === SELF ? SELF : (await requireConnection(author, nameOrId)).id;
  const { open } = await sourceOpener(author.env, id);
  return withSource(open, (source) => source.tables(filter, LIMITS));
}

async function requireConnection(author: Author, nameOrId: string): Promise<Connection> {
  const connection = await findConnection(author.db, author.workspaceId, nameOrId);
  if (!connection) throw refusal(404, "not_found", `There is no connection "${nameOrId}".`);
  return connection;
}

/** Runs a statement with the settings, and returns them encrypted. */
async function provenCredentials({ env }: Author, id: string, settings: SourceSettings): Promise<string> {
  try {
    await withSource(
      () => openSource(settings, (address) => requirePublicAddress(env, address), env),
      (source) => readRows(source, "select 1 as one", LIMITS, 1),
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const isAddress = error.code === "private_address";
    throw refusal(error.status, isAddress ? error.code : "connection", error.message, faultyField(error, settings));
  }
  return encryptCredentials(env.CREDENTIALS_KEY, id, settings);
}

function faultyField(error: Refusal, settings: SourceSettings): string {
  if (error instanceof SettingRefusal) return `/${error.field}`;
  if ("url" in settings) return "/url";
  if (error.code !== "private_address") return "";
  if (settings.type === "sqlserver") return settings.relay_url ? "/relay_url" : "/host";
  return settings.endpoint ? "/endpoint" : "";
}
