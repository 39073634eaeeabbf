import { compile } from "../../src/shared/compile/compile.ts";
import { parseSpec } from "../../src/shared/compile/parse-spec.ts";
import { answer } from "../../src/shared/engine/answer.ts";
import { parsePageQuery } from "../../src/shared/engine/query-schema.ts";
import { ScanQueue } from "../../src/shared/engine/scan-queue.ts";
import { free } from "../../src/shared/free.ts";
import { FULL_ACCESS } from "../../src/shared/model/query.ts";
import { captureSnapshot } from "../../src/shared/snapshot/capture.ts";
import { openSnapshot } from "../../src/shared/snapshot/snapshot.ts";
import { SIZES } from "../../src/shared/snapshot/writer/sizes.ts";
import { openPostgres } from "../../src/shared/sources/postgres/postgres.ts";
import { factsOf } from "../lineage/support.ts";
import { memorySink } from "../support/memory-sink.ts";

const timeoutMs = 60_000;

/** Compiles datasets as a publish would, and captures them from PostgreSQL into memory. */
export async function build(
  url,
  datasets,
  { source = {}, sizes = {}, capture = {}, sink = memorySink(), cache = undefined, open = openPostgres } = {},
) {
  const tiles = [{ type: "text", body: "A test" }];
  const parsed = parseSpec(JSON.stringify({ title: "Test", source: { connection: "db", ...source }, datasets, tiles }));
  if (parsed.problems.length > 0) throw new Error(JSON.stringify(parsed.problems));
  const probe = await open(url);
  const columns = {};
  const statements = {};
  for (const [key, { sql }] of Object.entries(datasets)) {
    columns[key] = await probe.describe(sql, { timeoutMs });
    statements[key] = await factsOf(probe, sql);
  }
  await probe.close();
  const delivery = Object.values(datasets).some(({ mode = "resolved" }) => mode !== "resolved") ? "in-file" : "served";
  const { view, extracts, problems } = compile(parsed.spec, { columns, statements, delivery, dialect: probe.dialect });
  if (problems.length > 0) throw new Error(JSON.stringify(problems));

  const recapture = (options = {}) =>
    captureSnapshot(() => open(url), extracts, sink, {
      timeoutMs,
      sizes: { ...SIZES, ...sizes },
      ...capture,
      ...options,
    });
  const manifest = await recapture();
  const reads = [];
  const files = {
    read(name, range) {
      reads.push({ name, ...range });
      return sink.read(name, range).then((bytes) => bytes.slice());
    },
    // As in a Worker, so that reading what was released shows.
    release: free,
  };
  const snapshot = await openSnapshot("test", files, cache);
  const queue = new ScanQueue();
  const ask = (page, { scans = queue, grant = FULL_ACCESS, from = snapshot } = {}) =>
    answer(view, from, grant, parsePageQuery(page), scans);
  return { view, manifest, snapshot, sink, files, reads, ask, recapture };
}
