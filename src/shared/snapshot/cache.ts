import { LRUCache } from "lru-cache";
import { Flights } from "../flights.ts";

interface Sized<T> {
  value: T;
  bytes: number;
}

/** Decoded parts of snapshots. A snapshot never changes, so nothing here is ever invalidated. */
export class SnapshotCache {
  private readonly entries: LRUCache<string, Sized<unknown>>;
  private readonly flights = new Flights<Sized<unknown>>();

  constructor(maxBytes: number = 22 * 2 ** 20) {
    this.entries = new LRUCache({
      maxSize: maxBytes,
      sizeCalculation: ({ bytes }, key) => bytes + 2 * key.length + 100,
    });
  }

  /** Readers who miss at the same moment share one load, so that a cold isolate holds one copy and not fifty. */
  async get<T>(key: string, load: () => Promise<Sized<T>>): Promise<T> {
    let entry = this.entries.get(key);
    if (!entry) {
      entry = (await this.flights.share(key, undefined, load)).value;
      this.entries.set(key, entry);
    }
    return entry.value as T;
  }
}
