import type { Pointer } from "../access/pointer.ts";
import type { PageStatus } from "./page-data.ts";

export function readerStatus({ state, live, stale, overdueAt, version, checks }: Pointer): PageStatus {
  return {
    state,
    snapshot: live?.id ?? null,
    refreshed_at: live?.refreshedAt ?? null,
    stale: stale || (overdueAt !== null && Date.now() > overdueAt),
    version,
    checks,
  };
}
