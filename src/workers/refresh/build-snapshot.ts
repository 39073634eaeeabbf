import type { View } from "../../shared/compile/view.ts";
import { connectionUrl } from "../../shared/db/connections.ts";
import { answer } from "../../shared/engine/answer.ts";
import { FULL_ACCESS } from "../../shared/engine/query.ts";
import { parsePageQuery } from "../../shared/engine/query-schema.ts";
import { ScanQueue } from "../../shared/engine/scan-queue.ts";
import type { Job, Outcome } from "../../shared/runs/attempt-api.ts";
import { captureSnapshot } from "../../shared/snapshot/capture.ts";
import { type Manifest, readManifest } from "../../shared/snapshot/manifest.ts";
import { memberWarnings } from "../../shared/snapshot/member-warnings.ts";
import { openSnapshot, type Snapshot } from "../../shared/snapshot/snapshot.ts";
import { MAX_BYTES, MAX_ROWS } from "../../shared/snapshot/writer/sizes.ts";
import { openPostgres } from "../../shared/sources/postgres.ts";
import type { Source } from "../../shared/sources/source.ts";
import { answerKey } from "../../shared/storage/answer-key.ts";
import { extractsDocument, firstViewDocument, viewDocument } from "../../shared/storage/documents.ts";
import { snapshotPrefix } from "../../shared/storage/keys.ts";
import { r2Files } from "../../shared/storage/r2-files.ts";
import { r2Sink } from "../../shared/storage/r2-sink.ts";
import { firstViewQuery } from "../../shared/tiles/queries.ts";
import type { RefreshEnv } from "./env.ts";

const STATEMENT_TIMEOUT_MS = 10 * 60_000;
/** Less than a reader's scans get: the capture's garbage may not have been collected yet. */
const SCAN_BYTES = 16 * 1024 * 1024;

/** Streams the source into a new snapshot, which nothing names yet. */
export async function buildSnapshot(
  env: RefreshEnv,
  dashboard: string,
  job: Job,
  unwanted: AbortSignal,
  onProgress: (rows: number) => void,
): Promise<Outcome> {
  const prefix = snapshotPrefix(dashboard, job.snapshot);
  const [url, { value: extracts }, { value: view }, previous] = await Promise.all([
    connectionUrl(env, job.connectionId),
    extractsDocument(env.SNAPSHOTS, dashboard, job.revision).read(),
    viewDocument(env.SNAPSHOTS, dashboard, job.revision).read(),
    previousManifest(env.SNAPSHOTS, dashboard, job),
  ]);
  const manifest = await captureSnapshot(() => openUntil(unwanted, url), extracts, r2Sink(env.SNAPSHOTS, prefix), {
    timeoutMs: STATEMENT_TIMEOUT_MS,
    maxRows: lowered(MAX_ROWS, env.MAX_PARQUET_ROWS),
    maxBytes: lowered(MAX_BYTES, env.MAX_PARQUET_BYTES),
    previous,
    onProgress,
  });
  unwanted.throwIfAborted();

  const snapshot = await openSnapshot(job.snapshot, r2Files(env.SNAPSHOTS, prefix));
  const warnings = await memberWarnings(view, snapshot);
  // Only a head start: without it, the first reader's request works the answers out.
  await storeFirstView(env.SNAPSHOTS, dashboard, job, view, snapshot).catch(console.error);
  const rows = Object.fromEntries(manifest.datasets.map(({ dataset, rows }) => [dataset, rows]));
  return { kind: "captured", rows, warnings };
}

/** Closing the source stops its statement, and so the capture that reads it. */
async function openUntil(unwanted: AbortSignal, url: string): Promise<Source> {
  const source = await openPostgres(url);
  if (unwanted.aborted) await source.close();
  unwanted.throwIfAborted();
  unwanted.addEventListener("abort", () => void source.close());
  return source;
}

/** Only a hint, so a run must not fail for it: the run may be what replaces a damaged snapshot. */
async function previousManifest(bucket: R2Bucket, dashboard: string, job: Job): Promise<Manifest | undefined> {
  if (job.previous === null) return undefined;
  return readManifest(r2Files(bucket, snapshotPrefix(dashboard, job.previous))).catch(() => undefined);
}

function lowered(ceiling: number, setting: string | number | undefined): number {
  if (setting === undefined || setting === "") return ceiling;
  if (!(Number(setting) >= 1)) throw new Error(`A ceiling must be a positive number, and is "${setting}"`);
  return Math.min(ceiling, Number(setting));
}

async function storeFirstView(
  bucket: R2Bucket,
  dashboard: string,
  job: Job,
  view: View,
  snapshot: Snapshot,
): Promise<void> {
  const asked = firstViewQuery(view, new Date());
  if (asked.queries.length === 0) return;
  const query = parsePageQuery(asked);
  const scans = new ScanQueue({ bytes: SCAN_BYTES });
  const results = await answer(view, snapshot, FULL_ACCESS, query, scans).finally(() => scans.dispose());
  const key = answerKey(job.snapshot, job.revision, FULL_ACCESS, query);
  await firstViewDocument(bucket, dashboard, job.snapshot).write({ key, results });
}
