import type { PageStatus } from "../page/page-data.ts";
import type { Pointer } from "./pointer.ts";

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
