import { CONNECTION_PATH } from "../model/spec-paths.ts";
import { requirePublicAddress } from "../net/public-address.ts";
import type { Dialect } from "../sources/dialect.ts";
import { DIALECTS } from "../sources/dialects/all.ts";
import { openSource } from "../sources/open.ts";
import type { AddressCheck, Source } from "../sources/source.ts";
import { type DatabaseEnv, storedSource } from "./connections.ts";

export interface SourceOpener {
  dialect: Dialect;
  open(): Promise<Source>;
}

/** A user's address is checked at each opening, since it may have been stored by a host that allowed more. */
export async function sourceOpener(env: DatabaseEnv, connectionId: string): Promise<SourceOpener> {
  const { settings, isIslets } = await storedSource(env, connectionId);
  const checkAddress: AddressCheck = async (address) => {
    if (!isIslets) await requirePublicAddress(env, address, CONNECTION_PATH);
  };
  return { dialect: DIALECTS[settings.type], open: () => openSource(settings, checkAddress, env) };
}
