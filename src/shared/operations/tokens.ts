import type { Author } from "../control/context.ts";
import { requireScope, SCOPES_COVERING } from "../control/scopes.ts";
import { requireRoom } from "../db/quotas.ts";
import {
  deleteToken,
  draftToken,
  HOST_TOKEN_ID,
  insertToken,
  type TokenRow,
  type TokenScope,
  tokensOf,
} from "../db/tokens.ts";
import { refusal } from "../problems.ts";
import type { TokenSummary } from "./summaries.ts";

/** The only time that the token itself is shown. */
export async function createToken(
  author: Author,
  name: string,
  scope: TokenScope,
): Promise<TokenSummary & { token: string }> {
  requireScope(author, scope, `Making a token with the scope ${scope}`);
  await requireRoom(author.db, author.workspaceId, "tokens");
  const { token, row } = await draftToken(author.workspaceId, name, scope);
  return { ...summaryOf(author, await insertToken(author.db, row)), token };
}

export async function listTokens(author: Author): Promise<TokenSummary[]> {
  return (await tokensOf(author.db, author.workspaceId)).map((row) => summaryOf(author, row));
}

export async function revokeToken(author: Author, id: string): Promise<void> {
  const token = (await tokensOf(author.db, author.workspaceId)).find((row) => row.id === id);
  if (!token) throw refusal(404, "not_found", "This workspace has no token with that id.");
  const { scope } = token;
  requireScope(author, scope, `Revoking a token with the scope ${scope}`);
  if (id === HOST_TOKEN_ID) {
    const message =
      'This is the local server\'s own token. To replace it, delete its file and run "islet serve" again.';
    throw refusal(409, "host_token", message);
  }
  if (await deleteToken(author.db, token, SCOPES_COVERING[scope])) return;
  // Another call may have revoked it meanwhile.
  if (!(await tokensOf(author.db, author.workspaceId)).some((row) => row.id === id)) return;
  throw refusal(409, "last_token", `This is the workspace's last ${scope} token. Make another before you revoke it.`);
}

function summaryOf({ tokenId }: Author, { id, name, scope, createdAt }: TokenRow): TokenSummary {
  return { id, name, scope, created_at: createdAt.toISOString(), current: id === tokenId };
}
