import { type Admission, admit } from "../../shared/access/admit.ts";
import type { LandedSnapshot, Pointer } from "../../shared/access/pointer.ts";
import { refusal } from "../../shared/problems.ts";
import { EdgeCache } from "../../shared/storage/edge-cache.ts";
import { ReadCounts } from "../../shared/storage/edge-files.ts";
import { snapshotGone } from "../../shared/storage/r2-files.ts";
import type { Isolate } from "./isolate.ts";
import { findPointer, type Stores, viewOf } from "./stored.ts";

/** One request to one link, once it has been let in. */
export interface Visit extends Stores, Admission {}

export interface LinkRequest extends Pick<Stores, "bucket" | "leases" | "context"> {
  /** A dashboard's link, or a viewer token. */
  link: string;
  url: string;
}

interface Purpose {
  /** The snapshot that a query names. */
  pinned?: string;
  readsData?: boolean;
}

export async function startVisit(
  isolate: Isolate,
  { link, url, bucket, leases, context }: LinkRequest,
  { pinned, readsData = true }: Purpose = {},
): Promise<Visit> {
  const edge = new EdgeCache(new URL(url).origin, context);
  const stores: Stores = { isolate, edge, bucket, leases, context, reads: new ReadCounts() };
  const admission = await admit(link, {
    pointer: (name) => findPointer(stores, name, pinned),
    view: (pointer) => viewOf({ ...stores, pointer }, readsData ? pointer.live : null),
  });
  return { ...stores, ...admission };
}

export function chooseSnapshot({ live, earlier }: Pointer, pinned: string | undefined): LandedSnapshot {
  if (!live) throw refusal(409, "updating", "This dashboard has no data yet.");
  if (pinned === undefined || pinned === live.id) return live;
  const snapshot = earlier.find(({ id }) => id === pinned);
  if (!snapshot) throw snapshotGone();
  return snapshot;
}
