import type { LandedSnapshot, Pointer } from "../../shared/access/pointer.ts";
import { logError } from "../../shared/log/log.ts";
import type { View } from "../../shared/model/view.ts";
import type { Cache } from "../../shared/snapshot/cache.ts";
import { OPENING_FILE, unpackOpening, withOpening } from "../../shared/snapshot/opening.ts";
import { openSnapshot, type Snapshot } from "../../shared/snapshot/snapshot.ts";
import { pointerDocument, viewDocument } from "../../shared/storage/documents.ts";
import type { EdgeCache } from "../../shared/storage/edge-cache.ts";
import { edgeFiles, type ReadCounts } from "../../shared/storage/edge-files.ts";
import { snapshotPrefix } from "../../shared/storage/keys.ts";
import { r2Files } from "../../shared/storage/r2-files.ts";
import type { Isolate } from "./isolate.ts";

export interface LeaseService {
  leasePointer(dashboard: string): Promise<void>;
}

/** One request's ways to what is stored, nearest first. */
export interface Stores {
  isolate: Isolate;
  edge: EdgeCache;
  bucket: R2Bucket;
  leases: LeaseService;
  context: Pick<ExecutionContext, "waitUntil">;
  reads: ReadCounts;
}

type AtPointer = Stores & { pointer: Pointer };

export function findPointer(stores: Stores, name: string, pinned?: string): Promise<Pointer | null> {
  const { isolate, bucket, leases, context } = stores;
  return isolate.pointers.find(name, pinned, {
    now: () => Date.now(),
    read: () => pointerDocument(bucket, name).find(),
    lease: async (dashboard) => leases.leasePointer(dashboard),
    inBackground: (work) => context.waitUntil(work.catch((error: unknown) => logError("lease_failed", error))),
  });
}

/** If the view has to be read, the `wanted` snapshot is opened in the same round trip. */
export async function viewOf(at: AtPointer, wanted?: LandedSnapshot | null): Promise<View> {
  const { isolate, bucket, pointer } = at;
  const key = `${pointer.dashboard}/${pointer.revision}`;
  const known = isolate.views.get(key);
  if (known) return known;
  if (wanted) ahead(at, dataOf(at, wanted));
  const { value, bytes } = await viewDocument(bucket, pointer.dashboard, pointer.revision).read();
  isolate.views.set(key, value, { size: bytes });
  return value;
}

/** `pastEdge` is for a download, which reads each range once, and would triple its subrequests by caching them. */
export async function dataOf(
  { isolate, bucket, pointer, edge, reads }: AtPointer,
  { id }: LandedSnapshot,
  { pastEdge = false, cache = isolate.snapshots }: { pastEdge?: boolean; cache?: Cache } = {},
): Promise<Snapshot> {
  const prefix = snapshotPrefix(pointer.dashboard, id);
  const files = pastEdge ? r2Files(bucket, prefix) : edgeFiles(bucket, prefix, edge, reads);
  const opening = await isolate.snapshots.get(`${id} opening`, async () => {
    const packed = await files.read(OPENING_FILE);
    return { value: unpackOpening(packed), bytes: packed.length };
  });
  return openSnapshot(id, withOpening(files, opening), cache);
}

/** For a read that may prove needless. It outlives its request, since other requests may be waiting for it. */
export function ahead<T>({ context }: Stores, reading: Promise<T>): Promise<T> {
  context.waitUntil(reading.catch(() => {}));
  return reading;
}
