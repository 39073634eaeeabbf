import type { TokenScope } from "../db/tokens.ts";
import { refusal } from "../problems.ts";

export const TOKEN_SCOPES = ["embed", "refresh", "author", "admin"] as const satisfies TokenScope[];

/** The scopes that may do all that each may. */
export const SCOPES_COVERING: Record<TokenScope, TokenScope[]> = {
  embed: ["embed", "author", "admin"],
  refresh: ["refresh", "author", "admin"],
  author: ["author", "admin"],
  admin: ["admin"],
};

export function requireScope({ scope }: { scope: TokenScope }, needed: TokenScope, action: string): void {
  if (SCOPES_COVERING[needed].includes(scope)) return;
  const article = needed === "refresh" ? "a" : "an";
  throw refusal(403, "forbidden", `${action} needs ${article} ${needed} token, and this one's scope is ${scope}.`);
}
