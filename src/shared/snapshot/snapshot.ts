import { SnapshotCache } from "./cache.ts";
import { Dataset } from "./dataset.ts";
import { readManifest } from "./manifest.ts";
import type { Files } from "./store.ts";

export interface Snapshot {
  dataset(key: string): Dataset;
}

/** `id` must be unique among all snapshots that share the cache. */
export async function openSnapshot(
  id: string,
  files: Files,
  cache: SnapshotCache = new SnapshotCache(),
): Promise<Snapshot> {
  const manifest = await cache.get(id, async () => {
    const value = await readManifest(files);
    return { value, bytes: 2 * JSON.stringify(value).length };
  });
  const datasets = new Map(
    manifest.datasets.map((each) => [
      each.dataset,
      new Dataset(each, files, (key, load) => cache.get(`${id}/${each.dataset}/${key}`, load)),
    ]),
  );
  return {
    dataset(key: string): Dataset {
      const dataset = datasets.get(key);
      if (!dataset) throw new Error(`The snapshot has no dataset ${key}`);
      return dataset;
    },
  };
}
