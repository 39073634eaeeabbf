import { FULL_ACCESS, type Grant } from "../model/query.ts";
import type { View } from "../model/view.ts";
import { type Refusal, refusal } from "../problems.ts";
import { pointerName } from "./access.ts";
import { canEnforce, fits, missingFilters } from "./fit.ts";
import type { Pointer } from "./pointer.ts";
import { claimedPointer, verifyViewerToken } from "./viewer-token.ts";

const LINK_PATTERN = /^[\w-]{1,200}$/;

export interface Admission {
  /** With no snapshot, if this reader must wait for the newest version's. */
  pointer: Pointer;
  grant: Grant;
  byToken: boolean;
}

export interface Lookups {
  pointer(name: string): Promise<Pointer | null>;
  view(pointer: Pointer): Promise<View>;
}

/**
 * Lets in the holder of a link or a viewer token, or refuses. The rules of the newest version and of the live one
 * both hold, so access tightens at once, and loosens only with its version.
 */
export function admit(secret: string, lookups: Lookups): Promise<Admission> {
  return LINK_PATTERN.test(secret) ? admitLink(secret, lookups) : admitToken(secret, lookups);
}

async function admitLink(link: string, lookups: Lookups): Promise<Admission> {
  const pointer = await lookups.pointer(await pointerName(link));
  if (!pointer) throw noDashboard();
  if (pointer.access.private || (isBehind(pointer) && (await lookups.view(pointer)).private)) {
    throw refusal(401, "private", "This dashboard is private. It opens only by a viewer token.");
  }
  return { pointer, grant: FULL_ACCESS, byToken: false };
}

async function admitToken(token: string, lookups: Lookups): Promise<Admission> {
  const name = claimedPointer(token);
  const pointer = name && (await lookups.pointer(name));
  const claims = pointer && (await verifyViewerToken(pointer.access.key, token));
  if (!pointer || !claims) throw noDashboard();
  if (claims.exp * 1000 <= Date.now()) throw refusal(401, "expired", "This link has expired.");
  if (claims.author) return { pointer, grant: FULL_ACCESS, byToken: true };
  if (missingFilters(pointer.access, claims.filters).length > 0) throw outdated();

  const view = await lookups.view(pointer);
  const admission = { pointer, grant: { filters: claims.filters }, byToken: true };
  if (fits(view, claims) && canEnforce(view, pointer.access)) return admission;
  if (!isBehind(pointer)) throw outdated();
  return { ...admission, pointer: withoutData(pointer) };
}

/** Whether the live version is older than the newest. */
export function isBehind({ version, access }: Pointer): boolean {
  return version !== access.version;
}

function withoutData(pointer: Pointer): Pointer {
  const state = pointer.stale ? "failed" : "updating";
  return { ...pointer, state, live: null, partial: false, checks: [], earlier: [] };
}

function noDashboard(): Refusal {
  return refusal(404, "not_found", "There is no dashboard at this link.");
}

function outdated(): Refusal {
  return refusal(403, "token_outdated", "This link was made for an earlier version of the dashboard.");
}
