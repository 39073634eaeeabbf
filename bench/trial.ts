import type { Case } from "./cases.ts";
import type { Clicks } from "./clicks.ts";
import type { Peer } from "./peer.ts";
import type { Row } from "./report.ts";

/** One case at one size. */
export interface Trial {
  subject: Case;
  databaseUrl: string;
  peer: Peer;
  clicks: Clicks;
  record(table: string, row: Row): void;
}

export async function timed<T>(work: () => Promise<T>): Promise<{ value: T; ms: number }> {
  const started = performance.now();
  const value = await work();
  return { value, ms: performance.now() - started };
}
