import type { Author } from "../control/context.ts";
import { requireScope } from "../control/scopes.ts";
import { allWorkspaces, insertWorkspace } from "../db/workspaces.ts";
import type { WorkspaceSummary } from "./summaries.ts";

/** The token is the new workspace's first, with the scope `author`. The admin's own token doesn't open it. */
export async function createWorkspace(
  author: Author,
  name: string,
): Promise<{ id: string; name: string; token: string }> {
  requireScope(author, "admin", "Making a workspace");
  return { ...(await insertWorkspace(author.db, name)), name };
}

export async function listWorkspaces(author: Author): Promise<WorkspaceSummary[]> {
  requireScope(author, "admin", "Listing workspaces");
  const rows = await allWorkspaces(author.db);
  return rows.map(({ id, name, createdAt }) => ({ id, name, created_at: createdAt.toISOString() }));
}
