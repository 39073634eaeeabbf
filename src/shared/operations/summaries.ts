// What authors are told of dashboards, tokens, workspaces and versions. The command reads these too.

import type { TokenScope } from "../db/tokens.ts";
import type { Problem } from "../problems.ts";
import type { DashboardStatus } from "../runs/dashboard-api.ts";

export interface DashboardSummary extends DashboardStatus {
  slug: string;
  url: string;
  version: number;
}

export interface TokenSummary {
  id: string;
  name: string;
  scope: TokenScope;
  created_at: string;
  /** This call was made with it. */
  current: boolean;
}

export interface WorkspaceSummary {
  id: string;
  name: string;
  created_at: string;
}

export interface VersionSummary {
  version: number;
  created_at: string;
  /** Readers see it. */
  live: boolean;
}

export interface Recovery {
  recovered: number;
  /** The slugs of those that had been deleted since the backup. */
  revived: string[];
  /** Dashboards that the database doesn't hold. */
  removed: number;
  /** What to send as `after` for the rest. */
  next: string | null;
}

export interface ViewerToken {
  url: string;
  expires_at: string;
  warnings: Problem[];
}
