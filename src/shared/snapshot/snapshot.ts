import { type Cache, SnapshotCache } from "./cache.ts";
import { Dataset } from "./dataset.ts";
import { type Manifest, readManifest } from "./manifest.ts";
import type { Files } from "./store.ts";

export interface Snapshot {
  manifest: Manifest;
  has(table: string): boolean;
  dataset(table: string): Dataset;
}

/** `id` must be unique among all snapshots that share the cache. */
export async function openSnapshot(id: string, files: Files, cache: Cache = new SnapshotCache()): Promise<Snapshot> {
  const manifest = await cache.get(id, async () => {
    const value = await readManifest(files);
    return { value, bytes: 2 * JSON.stringify(value).length };
  });
  const datasets = new Map(
    manifest.datasets.map((each) => [
      each.table,
      new Dataset(each, files, (key, load) => cache.get(`${id}/${each.table}/${key}`, load)),
    ]),
  );
  return {
    manifest,
    has: (table) => datasets.has(table),
    dataset(table: string): Dataset {
      const dataset = datasets.get(table);
      if (!dataset) throw new Error(`The snapshot has no table ${table}`);
      return dataset;
    },
  };
}
