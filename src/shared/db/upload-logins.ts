import { encodeBase64 } from "hono/utils/encode";
import { refusal } from "../problems.ts";

/** The connection through which specs read a workspace's uploads. */
export const UPLOADS = "uploads";

export interface UploadsEnv {
  /** A role that may create databases and roles. Without it, the server takes no uploads. */
  UPLOADS_DATABASE_URL?: string;
  CREDENTIALS_KEY: string;
}

/** The writer runs only Islet's own statements, and the reader runs authors'. */
export type UploadsRole = "writer" | "reader";

export function databaseName(workspaceId: string): string {
  return `uploads_${workspaceId.replaceAll("-", "")}`;
}

export function roleName(database: string, role: UploadsRole): string {
  return `${database}_${role}`;
}

/** Derived, so that nothing is stored and two first uploads that race make the same roles. */
export async function rolePassword(credentialsKey: string, role: string): Promise<string> {
  const text = new TextEncoder();
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", text.encode(credentialsKey), hmac, false, ["sign"]);
  return encodeBase64(await crypto.subtle.sign(hmac, key, text.encode(`uploads role ${role}`)));
}

/** The server's owner, in `database` or else in its own. */
export function ownerUrl(env: UploadsEnv, database?: string): URL {
  if (!env.UPLOADS_DATABASE_URL) {
    throw refusal(503, "unavailable", "This server takes no uploads: its secret UPLOADS_DATABASE_URL is not set.");
  }
  const url = new URL(env.UPLOADS_DATABASE_URL);
  if (database) url.pathname = database;
  return url;
}

export async function roleUrl(env: UploadsEnv, workspaceId: string, role: UploadsRole): Promise<string> {
  const database = databaseName(workspaceId);
  const url = ownerUrl(env, database);
  url.username = roleName(database, role);
  url.password = encodeURIComponent(await rolePassword(env.CREDENTIALS_KEY, url.username));
  return url.href;
}

export async function uploadsReaderSettings(
  env: UploadsEnv,
  workspaceId: string,
): Promise<{ type: "postgres"; url: string }> {
  return { type: "postgres", url: await roleUrl(env, workspaceId, "reader") };
}
