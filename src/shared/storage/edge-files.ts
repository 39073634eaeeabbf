import type { ByteRange, Files } from "../snapshot/store.ts";
import type { EdgeCache } from "./edge-cache.ts";
import { r2Files } from "./r2-files.ts";

export interface Reads {
  requests: number;
  bytes: number;
}

/** What one request has read of a snapshot, by where it came from. */
export class ReadCounts {
  readonly r2: Reads = { requests: 0, bytes: 0 };
  readonly edge: Reads = { requests: 0, bytes: 0 };
}

/** A snapshot's files through the edge cache. The engine asks for the same ranges again, so each is an entry. */
export function edgeFiles(bucket: R2Bucket, prefix: string, cache: EdgeCache, counts: ReadCounts): Files {
  const origin = r2Files(bucket, prefix);
  return {
    async read(name: string, range?: ByteRange): Promise<Uint8Array> {
      const key = `${prefix}${name}@${range ? `${range.offset}+${range.length}` : "all"}`;
      const cached = await cache.get(key);
      const bytes = cached ?? (await origin.read(name, range));
      if (!cached) await cache.put(key, bytes);
      const reads = cached ? counts.edge : counts.r2;
      reads.requests++;
      reads.bytes += bytes.length;
      return bytes;
    },
    release: origin.release,
  };
}
