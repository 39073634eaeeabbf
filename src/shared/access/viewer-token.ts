import { base64url, compactVerify, decodeJwt, SignJWT } from "jose";
import type { Filters } from "../model/query.ts";

/** Half of what Cloudflare takes for an address, which leaves the rest for a query. */
export const MAX_TOKEN_CHARACTERS = 8000;

/** Its signature fills its last base64 digit, so a token has only one spelling. */
const ALGORITHM = "HS384";
const POINTER_NAME = /^[\da-f]{32}$/;

/** A filter of a token, and a dataset that it doesn't narrow. */
export type Miss = [filter: string, dataset: string];

/** What a viewer token says. Its holder can read this, but not change it. */
export interface Claims {
  /** The pointer's name. */
  sub: string;
  /** In epoch seconds. */
  exp: number;
  /** Normalised, so that tokens with equal filters share their answers. */
  filters: Filters;
  /** Those that its author was told of. */
  misses?: Miss[];
  /** It is an author's own, who may see every row whatever the `row_filter`. */
  author?: true;
}

export function signViewerToken(key: string, claims: Claims): Promise<string> {
  return new SignJWT({ ...claims }).setProtectedHeader({ alg: ALGORITHM }).sign(base64url.decode(key));
}

/** The pointer that holds the key to check it with. */
export function claimedPointer(token: string): string | undefined {
  if (token.length > MAX_TOKEN_CHARACTERS) return undefined;
  try {
    const { sub } = decodeJwt(token);
    return typeof sub === "string" && POINTER_NAME.test(sub) ? sub : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined unless `key` signed it. It may have expired. */
export function verifyViewerToken(key: string, token: string): Promise<Claims | undefined> {
  return compactVerify(token, base64url.decode(key), { algorithms: [ALGORITHM] }).then(
    ({ payload }) => JSON.parse(new TextDecoder().decode(payload)),
    () => undefined,
  );
}
