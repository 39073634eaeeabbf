import { narrows } from "../../shared/model/query.ts";
import type { AnswerSource } from "./isolate.ts";
import type { Visit } from "./visit.ts";

/** The format is documented in docs/query.md, and the benchmark reads it. */
export function serverTiming(
  { reads, isolate, grant }: Visit,
  source: AnswerSource | "none",
  startedAt: number,
): string {
  const costs = {
    r2_requests: reads.r2.requests,
    r2_bytes: reads.r2.bytes,
    edge_requests: reads.edge.requests,
    edge_bytes: reads.edge.bytes,
    peak_bytes: isolate.scans.peakBytes,
  };
  // The costs tell how much data others have.
  const facts = { answer: source, ...(!narrows(grant) && costs) };
  const metrics = Object.entries(facts).map(([name, value]) => `${name};desc=${value}`);
  return [`total;dur=${Date.now() - startedAt}`, ...metrics].join(", ");
}
