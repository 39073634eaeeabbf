import { captureVerified, type VerifiedCapture } from "../../checks/verified-capture.ts";
import { MAX_ISLAND_BYTES } from "../../island/ceilings.ts";
import type { Extract } from "../../model/extract.ts";
import { sqlPath } from "../../model/spec-paths.ts";
import type { View } from "../../model/view.ts";
import { refusal } from "../../problems.ts";
import { SIZES } from "../../snapshot/writer/sizes.ts";
import { inFigures } from "../../words.ts";
import { BoundedSink, SinkFull } from "./bounded-sink.ts";
import type { Probe } from "./probe.ts";

export const SEED_ROWS = 100_000;

const MiB = 2 ** 20;
/** Seeds are kept in the api Worker's memory. While a table is written, its rows are there twice. */
const ALL_SEEDS_BYTES = 28 * MiB;
const SERVED_SEED_BYTES = 16 * MiB;
const SEED_SIZES = { ...SIZES, chunkRows: 8192, internerBytes: 12 * MiB };
const MAX_RESTARTS = 1;

/** Some tables' first rows, taken through the pipeline of a refresh. */
export interface Seed extends VerifiedCapture {
  files: BoundedSink;
}

interface Allowance {
  rows: number;
  bytes: number;
  onProgress?: (rows: number) => void;
}

/** The in-file tables are one seed, read in one transaction, since it becomes the dashboard's data. */
export async function takeSeeds(probe: Probe, view: View, extracts: Extract[]): Promise<Seed[]> {
  const inFile = extracts.filter((extract) => extract.inFile);
  const served = extracts.filter((extract) => !extract.inFile);
  const seeds: Seed[] = [];
  const island = inFile[0] && (await probe.attempt(inFile[0].dataset, () => seedIsland(probe, view, inFile)));
  if (island) seeds.push(island);
  for (const [index, extract] of served.entries()) {
    const kept = seeds.reduce((sum, { files }) => sum + files.bytes, 0);
    // Each of those still to come is left something.
    const free = ALL_SEEDS_BYTES - kept - (served.length - 1 - index) * MiB;
    const bytes = Math.max(MiB, Math.min(SERVED_SEED_BYTES, free));
    const seed = await probe.attempt(extract.dataset, () => seedServed(probe, view, extract, bytes));
    // Nothing reads a sample again, since its figures are not the true ones.
    if (seed?.manifest.datasets[0].sampled) seed.files.clear();
    if (seed) seeds.push(seed);
  }
  return seeds;
}

async function capture(
  probe: Probe,
  view: View,
  extracts: Extract[],
  { rows, bytes, onProgress }: Allowance,
): Promise<Seed> {
  const files = new BoundedSink(bytes);
  const options = { ...probe.limits, sampleRows: rows, sizes: SEED_SIZES, onProgress, now: new Date() };
  try {
    return { ...(await captureVerified(probe.open, view, extracts, files, options)), files };
  } catch (error) {
    files.clear();
    throw error;
  }
}

/** A capture starts over for each column with more text than it can number, and the source then sorts that column. */
function limitRestarts({ table }: Extract): (rows: number) => void {
  let [latest, restarts] = [0, 0];
  return (rows) => {
    if (rows < latest && ++restarts > MAX_RESTARTS) throw new SinkFull(table);
    latest = rows;
  };
}

async function seedIsland(probe: Probe, view: View, extracts: Extract[]): Promise<Seed> {
  try {
    return await capture(probe, view, extracts, { rows: SEED_ROWS, bytes: ALL_SEEDS_BYTES });
  } catch (error) {
    if (!(error instanceof SinkFull)) throw error;
    const { dataset } = extracts.find(({ table }) => table === error.table) ?? extracts[0];
    const cause = `The data in the file is far over the limit of ${inFigures(MAX_ISLAND_BYTES)} bytes: Islet stopped reading at ${inFigures(ALL_SEEDS_BYTES)}, in the dataset "${dataset}".`;
    const remedy = "Read fewer rows or columns, or drop a dimension with long text.";
    throw refusal(422, "island_bytes", `${cause} ${remedy}`, `/datasets/${dataset}`);
  }
}

/** Rows that are too wide for a whole seed get a smaller one. */
async function seedServed(probe: Probe, view: View, extract: Extract, bytes: number): Promise<Seed> {
  for (let rows = SEED_ROWS; rows >= 1; rows /= 10) {
    const onProgress = rows === SEED_ROWS ? limitRestarts(extract) : undefined;
    try {
      return await capture(probe, view, [extract], { rows, bytes, onProgress });
    } catch (error) {
      if (!(error instanceof SinkFull)) throw error;
    }
  }
  const message = `The statement's first row alone takes more than ${inFigures(bytes)} bytes. Shorten its text columns.`;
  throw refusal(422, "parquet_bytes", message, sqlPath(extract.dataset));
}
