import { answer } from "../engine/answer.ts";
import { ScanQueue } from "../engine/scan-queue.ts";
import { FULL_ACCESS, type PageQuery, type Result } from "../model/query.ts";
import type { View } from "../model/view.ts";
import type { Snapshot } from "../snapshot/snapshot.ts";

/** Less than a reader's scans get: the capture's garbage may not have been collected yet. */
const SCAN_BYTES = 16 * 2 ** 20;

/** Asks a snapshot that has just been captured about all its rows, and gives the scan's memory back. */
export function answerOnce(view: View, snapshot: Snapshot, query: PageQuery): Promise<Result[]> {
  const scans = new ScanQueue({ bytes: SCAN_BYTES });
  return answer(view, snapshot, FULL_ACCESS, query, scans).finally(() => scans.dispose());
}
