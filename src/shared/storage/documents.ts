import type { Pointer } from "../access/pointer.ts";
import type { Extract } from "../model/extract.ts";
import type { Result } from "../model/query.ts";
import type { View } from "../model/view.ts";
import { checkFormat, FORMAT } from "./format.ts";
import { pointerKey, revisionPrefix, snapshotPrefix } from "./keys.ts";

/** A JSON value in the bucket, wrapped with its format version. */
export class Document<T> {
  constructor(
    private readonly bucket: R2Bucket,
    private readonly key: string,
    /** For errors: a key may name a pointer. */
    private readonly what: string,
  ) {}

  async find(): Promise<{ value: T; bytes: number } | undefined> {
    const object = await this.bucket.get(this.key);
    if (!object) return undefined;
    const { value } = checkFormat(await object.json<{ format: number; value: T }>(), this.what);
    return { value, bytes: object.size };
  }

  async read(): Promise<{ value: T; bytes: number }> {
    const found = await this.find();
    if (!found) throw new Error(`${this.what} is missing`);
    return found;
  }

  async write(value: T): Promise<void> {
    await this.bucket.put(this.key, JSON.stringify({ format: FORMAT, value }));
  }

  /** A write that can't arrive after a later one, as a plain one could if its writer crashed while it was under way. */
  async replace(value: T): Promise<void> {
    const before = await this.bucket.head(this.key);
    const onlyIf = before ? { etagMatches: before.etag } : { etagDoesNotMatch: "*" };
    // An etag follows from the content, so no content may come twice.
    const text = JSON.stringify({ format: FORMAT, value, write: crypto.randomUUID() });
    if (!(await this.bucket.put(this.key, text, { onlyIf })))
      throw new Error(`${this.what} changed while it was written`);
  }
}

/** By `pointerName`. Null is a tombstone. */
export function pointerDocument(bucket: R2Bucket, name: string): Document<Pointer | null> {
  return new Document(bucket, pointerKey(name), "A pointer");
}

export function viewDocument(bucket: R2Bucket, dashboard: string, revision: number): Document<View> {
  return new Document(bucket, `${revisionPrefix(dashboard, revision)}view.json`, `The view of ${dashboard}`);
}

/** Kept apart from the view, so that no SQL ever enters the Worker that readers reach. */
export function extractsDocument(bucket: R2Bucket, dashboard: string, revision: number): Document<Extract[]> {
  return new Document(bucket, `${revisionPrefix(dashboard, revision)}extracts.json`, `The SQL of ${dashboard}`);
}

/** The results are good only for the `answerKey` that they were stored with. */
export interface StoredAnswer {
  key: string;
  results: Result[];
}

export function firstViewDocument(bucket: R2Bucket, dashboard: string, snapshot: string): Document<StoredAnswer> {
  return new Document(bucket, `${snapshotPrefix(dashboard, snapshot)}first-view.json`, `The first view of ${snapshot}`);
}
