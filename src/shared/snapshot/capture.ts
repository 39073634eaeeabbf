import type { Extract, ExtractDimension } from "../model/extract.ts";
import { sqlPath } from "../model/spec-paths.ts";
import { Refusal, refusal } from "../problems.ts";
import { readRows } from "../sources/read-rows.ts";
import type { ResultColumn, Source } from "../sources/source.ts";
import { type DatasetManifest, MANIFEST_FILE, type Manifest, SNAPSHOT_FORMAT } from "./manifest.ts";
import type { Sink } from "./store.ts";
import { type Findings, findingsOf, planFields, Replan } from "./writer/fields.ts";
import { readExtract } from "./writer/read-extract.ts";
import { severalInstantsStatement, withRollup } from "./writer/rollup.ts";
import { MAX_BYTES, MAX_ROWS, SIZES, type Sizes } from "./writer/sizes.ts";
import { writeSnapshot } from "./writer/write.ts";

type Instants = Pick<DatasetManifest, "severalInstants" | "oneInstantEach">;
type RowCount = number | ((extract: Extract) => number | undefined);

export interface CaptureOptions {
  /** For each statement. */
  timeoutMs: number;
  /** Keeps only a table's first rows. */
  sampleRows?: RowCount;
  maxRows?: RowCount;
  maxBytes?: number;
  /** An earlier snapshot of the same extracts. What it found out saves reading a statement twice. */
  previous?: Manifest;
  /** Called often, with the rows read so far. It may throw to stop the capture. */
  onProgress?: (rows: number) => void;
  /** Runs last, in the same transaction. */
  alongside?: (source: Source) => Promise<void>;
  sizes?: Sizes;
}

/** Reads all datasets, in one transaction if the source has them, and writes their snapshot. Seeds and refreshes differ only in limits and sink. */
export async function captureSnapshot(
  open: () => Promise<Source>,
  extracts: Extract[],
  sink: Sink,
  options: CaptureOptions,
): Promise<Manifest> {
  const findings = new Map<Extract, Findings>();
  // Each further round has one more finding, so there are few.
  for (;;) {
    const source = await open();
    const datasets: DatasetManifest[] = [];
    const described = new Map<string, ResultColumn[]>();
    try {
      for (const extract of extracts) {
        // Else `date_trunc` of a date would be midnight in UTC, which in a zone to the west is the day before.
        source.useTimezone(extract.timezone);
        const columns =
          described.get(extract.sql) ?? (await source.describe(extract.sql, { timeoutMs: options.timeoutMs }));
        described.set(extract.sql, columns);
        checkColumns(extract, columns);
        const before = datasets.reduce((rows, dataset) => rows + dataset.rows, 0);
        const onProgress = (rows: number): void => options.onProgress?.(before + rows);
        datasets.push(await captureDataset(source, extract, findings, sink, { ...options, onProgress }));
      }
      await options.alongside?.(source);
    } catch (error) {
      if (!(error instanceof Replan)) throw pointingAt(extracts[datasets.length], error);
      findings.get(extracts[datasets.length])?.[error.finding].add(error.column);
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
  findings: Map<Extract, Findings>,
  sink: Sink,
  options: CaptureOptions & Required<Pick<CaptureOptions, "onProgress">>,
): Promise<DatasetManifest> {
  const { timeoutMs, maxBytes = MAX_BYTES, sizes: given = SIZES, onProgress } = options;
  const { dialect } = source;
  const { dataset, table, inFile } = extract;

  const flat = withRollup(extract, dialect);
  const found =
    findings.get(extract) ??
    findingsOf(
      options.previous?.datasets.find((each) => each.table === table),
      flat,
    );
  findings.set(extract, found);
  const plan = planFields(flat, found);
  const [sampleRows, maxRows] = [options.sampleRows, options.maxRows].map((count) =>
    typeof count === "function" ? count(extract) : count,
  );
  const limit = { rows: sampleRows ?? maxRows ?? MAX_ROWS, sample: sampleRows !== undefined };
  const batches = readExtract(source, flat, plan, limit, timeoutMs);
  // In the file every byte counts against a far lower ceiling.
  const sizes = inFile ? { ...given, plainIdsLeeway: 0 } : given;
  const written = await writeSnapshot(table, plan, batches, sink, { limit, maxBytes, sizes, onProgress });

  const instants = await findInstants(source, extract, extract.rollup ? undefined : limit.rows, timeoutMs);
  return { dataset, inFile, ...instants, ...written };
}

async function findInstants(
  source: Source,
  extract: Extract,
  records: number | undefined,
  timeoutMs: number,
): Promise<Instants> {
  const found: Instants = { severalInstants: [] };
  const dividing = extract.dimensions.filter(({ divides }) => divides);
  for (const period of extract.dimensions.filter(({ assumedPeriod }) => assumedPeriod)) {
    const hasSeveral = async (by: ExtractDimension[]): Promise<boolean> => {
      const sql = severalInstantsStatement(extract, period, by, source.dialect, records);
      const [[several]] = await readRows(source, sql, { timeoutMs }, 1);
      return several === "1";
    };
    if (!(await hasSeveral([]))) continue;
    found.severalInstants.push(period.key);
    if (dividing.length > 0 && !(await hasSeveral(dividing)))
      found.oneInstantEach = [...(found.oneInstantEach ?? []), period.key];
  }
  return found;
}

/** A column whose type changed would still load, and mean something else: a day in another zone, or 10 before 9. */
function checkColumns({ dimensions, columns, rollup }: Extract, described: ResultColumn[]): void {
  for (const { column, type } of [...dimensions, ...(rollup ? rollup.values.flatMap(({ of }) => of ?? []) : columns)]) {
    const found = described.find(({ name }) => name === column);
    if (found?.type === type) continue;
    const change = found ? `has changed its type to ${found.typeName}` : "is no longer in the statement's result";
    throw refusal(422, "sql", `The column "${column}" ${change}. Check the spec and publish it again.`);
  }
}

function pointingAt(extract: Extract | undefined, error: unknown): unknown {
  if (!extract || !(error instanceof Refusal)) return error;
  const problems = error.problems.map((problem) => ({ ...problem, path: sqlPath(extract.dataset) }));
  return new Refusal(error.status, error.code, error.message, problems);
}
