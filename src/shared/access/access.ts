import { decodeBase64 } from "hono/utils/encode";
import { base64url } from "jose";
import { type Exposure, exposuresOf } from "../model/exposure.ts";
import type { Extract } from "../model/extract.ts";
import type { View } from "../model/view.ts";
import { sha256 } from "../secrets.ts";
import { type Rules, rulesOf } from "./rules.ts";

/** Who may open a dashboard, as its newest version says. It reaches readers' Workers in the pointer. */
export interface Access extends Rules {
  version: number;
  /** Signs its viewer tokens. */
  key: string;
  exposed: Exposure[];
}

export interface Entrance {
  /** Names the pointer. */
  link: string;
  access: Access;
}

const KEY_BITS = 384;

/** A viewer token carries this name, from which the link can't be worked out. */
export async function pointerName(link: string): Promise<string> {
  return (await sha256(link)).slice(0, 32);
}

/** A new link gives a new key, which ends all tokens at once. The link alone must not be enough to sign one. */
export async function signingKey(credentialsKey: string, link: string): Promise<string> {
  const secret = await crypto.subtle.importKey("raw", decodeBase64(credentialsKey), "HKDF", false, ["deriveBits"]);
  const info = new TextEncoder().encode(`viewer tokens of ${link}`);
  const hkdf = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info };
  return base64url.encode(new Uint8Array(await crypto.subtle.deriveBits(hkdf, secret, KEY_BITS)));
}

export async function entranceOf(
  credentialsKey: string,
  link: string,
  version: number,
  { view, extracts }: { view: View; extracts: Extract[] },
): Promise<Entrance> {
  const exposed = exposuresOf(view, extracts);
  const key = await signingKey(credentialsKey, link);
  return { link: await pointerName(link), access: { ...rulesOf(view), version, key, exposed } };
}
