import type { TokenSummary } from "../../shared/operations/summaries.ts";
import type { Client } from "../client/client.ts";
import { aligned, describeTime } from "../client/describe.ts";

const SHOWN_ONCE = "Keep it now: it can't be shown again.";

export async function listTokens({ api, terminal }: Client): Promise<void> {
  const answer = await api.get<{ tokens: TokenSummary[] }>("/tokens");
  const rows = answer.tokens.map(({ id, name, scope, created_at, current }) => [
    id,
    current ? `${name} (in use here)` : name,
    scope,
    describeTime(created_at),
  ]);
  terminal.answer(answer, aligned([["ID", "NAME", "SCOPE", "MADE"], ...rows]));
}

/** Only the token goes to standard output, so that it can be piped into a secret store. */
export async function createToken(
  { api, terminal }: Client,
  name: string,
  { scope }: { scope?: string },
): Promise<void> {
  const answer = await api.send<TokenSummary & { token: string }>("POST", "/tokens", { name, scope });
  terminal.tell([`Made the ${answer.scope} token ${answer.id}. ${SHOWN_ONCE}`]);
  terminal.answer(answer, [answer.token]);
}

export async function revokeToken({ api, terminal }: Client, id: string): Promise<void> {
  await api.delete(`/tokens/${encodeURIComponent(id)}`);
  terminal.answer({ id, revoked: true }, [`Revoked the token ${id}.`]);
}

export async function createWorkspace({ api, terminal }: Client, name: string): Promise<void> {
  const answer = await api.send<{ id: string; token: string }>("POST", "/workspaces", { name });
  terminal.tell([`Made the workspace ${answer.id}. This is its first token. ${SHOWN_ONCE}`]);
  terminal.answer(answer, [answer.token]);
}
