import type { Database } from "../db/client.ts";
import type { DatabaseEnv } from "../db/connections.ts";
import type { TokenScope } from "../db/tokens.ts";

export interface ControlEnv extends DatabaseEnv {
  DASHBOARD: DurableObjectNamespace;
  SNAPSHOTS: R2Bucket;
  SQL: Fetcher;
  WAREHOUSE_SQL: Fetcher;
  /** Lowers the time that a validation's or a seed's statement may take. */
  STATEMENT_SECONDS?: string | number;
}

export interface ControlPlane {
  env: ControlEnv;
  db: Database;
}

/** On whose behalf an operation runs. */
export interface Author extends ControlPlane {
  workspaceId: string;
  tokenId: string;
  scope: TokenScope;
  /** Where the author reached Islet, and so where its links are. */
  origin: string;
}

export function linkUrl({ origin }: Author, link: string): string {
  return `${origin}/d/${link}`;
}
