import type { Extract } from "../compile/extract.ts";
import { Refusal, refusal } from "../problems.ts";
import type { ResultColumn, Source } from "../sources/source.ts";
import { type DatasetManifest, MANIFEST_FILE, type Manifest, SNAPSHOT_FORMAT } from "./manifest.ts";
import type { Sink } from "./store.ts";
import { type Findings, findingsOf, planFields, Replan } from "./writer/fields.ts";
import { MAX_BYTES, MAX_ROWS, SIZES, type Sizes } from "./writer/sizes.ts";
import { extractStatement } from "./writer/statement.ts";
import { writeSnapshot } from "./writer/write.ts";

export interface CaptureOptions {
  /** For each statement. */
  timeoutMs: number;
  /** Keeps only each dataset's first rows. */
  sampleRows?: number;
  maxRows?: number;
  maxBytes?: number;
  /** An earlier snapshot of the same extracts. What it found out saves reading a statement twice. */
  previous?: Manifest;
  /** Called often, with the rows read so far. It may throw to stop the capture. */
  onProgress?: (rows: number) => void;
  sizes?: Sizes;
}

/** Reads all datasets in one transaction and writes their snapshot. Seeds and refreshes differ only in limits and sink. */
export async function captureSnapshot(
  open: () => Promise<Source>,
  extracts: Extract[],
  sink: Sink,
  options: CaptureOptions,
): Promise<Manifest> {
  const findings = extracts.map((extract) =>
    findingsOf(
      options.previous?.datasets.find(({ dataset }) => dataset === extract.dataset),
      extract,
    ),
  );
  // Each further round has one more finding, so there are few.
  for (;;) {
    const source = await open();
    const datasets: DatasetManifest[] = [];
    try {
      for (const [index, extract] of extracts.entries()) {
        const before = datasets.reduce((rows, dataset) => rows + dataset.rows, 0);
        const onProgress = (rows: number): void => options.onProgress?.(before + rows);
        datasets.push(await captureDataset(source, extract, findings[index], sink, { ...options, onProgress }));
      }
    } catch (error) {
      if (!(error instanceof Replan)) throw pointingAt(extracts[datasets.length], error);
      findings[datasets.length][error.finding].add(error.column);
      continue;
    } finally {
      await source.close();
    }
    const manifest: Manifest = { format: SNAPSHOT_FORMAT, datasets };
    await sink.put(MANIFEST_FILE, new TextEncoder().encode(JSON.stringify(manifest)));
    return manifest;
  }
}

async function captureDataset(
  source: Source,
  extract: Extract,
  findings: Findings,
  sink: Sink,
  options: CaptureOptions & Required<Pick<CaptureOptions, "onProgress">>,
): Promise<DatasetManifest> {
  const { timeoutMs, sampleRows, maxRows = MAX_ROWS, maxBytes = MAX_BYTES, sizes = SIZES, onProgress } = options;
  checkColumns(extract, await source.describe(extract.sql, { timeoutMs }));
  const plan = planFields(extract, findings);
  const limit = { rows: sampleRows ?? maxRows, sample: sampleRows !== undefined };
  const batches = source.read(extractStatement(extract, plan, source.dialect, limit.rows + 1), { timeoutMs });
  return writeSnapshot(extract.dataset, plan, batches, sink, { limit, maxBytes, sizes, onProgress });
}

/** A column whose type changed would still load, and mean something else: a day in another zone, or 10 before 9. */
function checkColumns({ dimensions, columns }: Extract, described: ResultColumn[]): void {
  for (const { column, type } of [...dimensions, ...columns]) {
    const found = described.find(({ name }) => name === column);
    if (found?.type === type) continue;
    const change = found ? `has changed its type to ${found.typeName}` : "is no longer in the statement's result";
    throw refusal(422, "sql", `The column "${column}" ${change}. Check the spec and publish it again.`);
  }
}

function pointingAt({ dataset }: Extract, error: unknown): unknown {
  if (!(error instanceof Refusal)) return error;
  const problems = error.problems.map((problem) => ({ ...problem, path: `/datasets/${dataset}/sql` }));
  return new Refusal(error.status, error.code, error.message, problems);
}
