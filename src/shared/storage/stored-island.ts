import type { EdgeCache, SizedStream } from "./edge-cache.ts";
import { snapshotPrefix } from "./keys.ts";
import { snapshotGone } from "./r2-files.ts";
import { withRetries } from "./retry.ts";

// An island is stored as the JSON string that stands in the page's data, so that a page can take it as a stream.

function islandKey(dashboard: string, snapshot: string): string {
  return `${snapshotPrefix(dashboard, snapshot)}island.json`;
}

export async function writeIsland(
  bucket: R2Bucket,
  dashboard: string,
  snapshot: string,
  packed: string,
): Promise<void> {
  const literal = JSON.stringify(packed).replaceAll("<", "\\u003c");
  await withRetries(() => bucket.put(islandKey(dashboard, snapshot), literal));
}

export async function openIsland(
  bucket: R2Bucket,
  cache: EdgeCache,
  dashboard: string,
  snapshot: string,
): Promise<SizedStream> {
  const key = islandKey(dashboard, snapshot);
  const cached = await cache.open(key);
  if (cached) return cached;
  const fromBucket = async (): Promise<SizedStream> => {
    const object = await bucket.get(key);
    if (!object) throw snapshotGone();
    return { body: object.body, size: object.size };
  };
  // The cache reads its own copy, since a tee would hold whatever a slow reader has not taken yet.
  cache.fill(key, fromBucket);
  return fromBucket();
}
