import { isWhole, readTotals, type Total } from "../../checks/figures.ts";
import { ship } from "../../compile/modes/shipping.ts";
import { splitGrain } from "../../model/calendar.ts";
import type { Extract } from "../../model/extract.ts";
import { type DatasetView, termsOf, type View } from "../../model/view.ts";
import { Refusal } from "../../problems.ts";
import { captureSnapshot } from "../../snapshot/capture.ts";
import { openSnapshot, type Snapshot } from "../../snapshot/snapshot.ts";
import type { Source } from "../../sources/source.ts";
import { BoundedSink, SinkFull } from "./bounded-sink.ts";

/** For all datasets together. A publish doesn't depend on these totals, so it doesn't wait long for them. */
const TIME_MS = 15_000;
const MAX_CELLS = 50_000;
const MAX_BYTES = 4 * 2 ** 20;

export interface Seeded {
  view: View;
  extracts: Extract[];
  snapshot: Snapshot;
  open: () => Promise<Source>;
}

/** The smallest lattice that has the measures' totals: by the dimensions that they name, or else the narrowest. */
function latticeFor(dataset: DatasetView, keys: string[], { extracts, snapshot }: Seeded): ReturnType<typeof ship> {
  const extract = extracts.find(({ table }) => table === dataset.tables.rows) as Extract;
  const measures = dataset.measures.filter(({ key }) => keys.includes(key));
  const named = measures
    .flatMap(({ formula }) => termsOf(formula))
    .flatMap(({ where = {}, stock }) =>
      [...Object.keys(where).map((name) => splitGrain(name).key), stock?.period ?? []].flat(),
    );
  const size = ({ key }: { key: string }): number => snapshot.dataset(extract.table).dictionary(key).size;
  const [narrowest] = dataset.dimensions.toSorted((a, b) => size(a) - size(b));
  const isKept = ({ key }: { key: string }): boolean =>
    named.length > 0 ? named.includes(key) : key === narrowest.key;
  const records = {
    view: { ...dataset, measures, dimensions: dataset.dimensions.filter(isKept) },
    extract: { ...extract, dimensions: extract.dimensions.filter(isKept) },
  };
  return ship("lattice", records, { inFile: false });
}

async function totalsFromSource(
  dataset: DatasetView,
  keys: string[],
  seeded: Seeded,
  timeoutMs: number,
): Promise<Map<string, Total> | undefined> {
  if (timeoutMs <= 0 || dataset.inFile || !seeded.snapshot.has(dataset.key)) return undefined;
  const { view: lattice, extracts } = latticeFor(dataset, keys, seeded);
  const sink = new BoundedSink(MAX_BYTES);
  try {
    await captureSnapshot(seeded.open, extracts, sink, { timeoutMs, maxRows: MAX_CELLS });
  } catch (error) {
    if (error instanceof Refusal || error instanceof SinkFull) return undefined;
    throw error;
  }
  const view = { ...seeded.view, datasets: [lattice] };
  return readTotals(view, extracts, await openSnapshot("totals", sink), dataset.key, keys);
}

/** Measures' unfiltered values over all records, by dataset. One that can't be had is missing: a sample's is never given. */
export async function wholeTotals(
  wanted: { dataset: string; measure: string }[],
  seeded: Seeded,
): Promise<Map<string, Map<string, Total> | undefined>> {
  const { view, extracts, snapshot } = seeded;
  const deadline = Date.now() + TIME_MS;
  const totals = new Map<string, Map<string, Total> | undefined>();
  for (const dataset of view.datasets) {
    const keys = wanted.filter((each) => each.dataset === dataset.key).map(({ measure }) => measure);
    if (keys.length === 0) continue;
    const reading = isWhole(view, dataset.key, snapshot)
      ? readTotals(view, extracts, snapshot, dataset.key, keys)
      : totalsFromSource(dataset, keys, seeded, deadline - Date.now());
    totals.set(dataset.key, await reading);
  }
  return totals;
}
