import { LRUCache } from "lru-cache";
import { LEASE_MS, PINNED_REUSE_MS, POINTER_REUSE_MS, type Pointer } from "../../shared/access/pointer.ts";

const MAX_ENTRIES = 1000;
const MAX_BYTES = 2 ** 20;

/** What one request lends the cache. */
export interface PointerEffects {
  now(): number;
  read(name: string): Promise<{ value: Pointer | null; bytes: number } | undefined>;
  /** Settles once the dashboard's object has stored the lease. */
  lease(dashboard: string): Promise<void>;
  /** For work that no reader waits for, and that may fail. */
  inBackground(work: Promise<void>): void;
}

// Times count from the question, since the pointer may have been rewritten while the answer travelled.
interface Known {
  pointer: Pointer;
  askedAt: number;
  reusableUntil: number;
}

interface Lease {
  askedAt: number;
  until: number;
}

/**
 * An isolate's pointers. One is reused only if it was read under a lease from the dashboard's object, which is asked
 * for once a link is busy. So an object with no lease out can report a change as soon as it has written the pointer.
 */
export class PointerCache {
  private readonly known = new LRUCache<string, Known>({ max: MAX_ENTRIES, maxSize: MAX_BYTES });
  /** By dashboard. */
  private readonly leases = new LRUCache<string, Lease>({ max: MAX_ENTRIES });

  async find(name: string, pinned: string | undefined, effects: PointerEffects): Promise<Pointer | null> {
    const askedAt = effects.now();
    const known = this.known.get(name);
    const dashboard = known?.pointer.dashboard;
    if (known) {
      const age = askedAt - known.askedAt;
      if (pinned === known.pointer.live?.id && age < PINNED_REUSE_MS) return known.pointer;
      if (age < POINTER_REUSE_MS) this.keepLease(known.pointer.dashboard, askedAt, effects);
      if (askedAt < known.reusableUntil) return known.pointer;
    }

    // Before the read: a lease that came during it may be younger than a write that the read missed.
    const leasedUntil = (dashboard && this.leases.get(dashboard)?.until) || 0;
    const found = await effects.read(name);
    if (askedAt >= (this.known.peek(name)?.askedAt ?? 0)) {
      if (found?.value?.live) {
        const pointer = found.value;
        const reusableUntil = pointer.dashboard === dashboard ? Math.min(askedAt + POINTER_REUSE_MS, leasedUntil) : 0;
        this.known.set(name, { pointer, askedAt, reusableUntil }, { size: found.bytes });
      } else {
        this.known.delete(name);
      }
    }
    return found?.value ?? null;
  }

  private keepLease(dashboard: string, now: number, effects: PointerEffects): void {
    const held = this.leases.get(dashboard);
    if (held && now - held.askedAt < LEASE_MS / 2) return;
    const lease: Lease = { askedAt: now, until: held?.until ?? 0 };
    this.leases.set(dashboard, lease);
    effects.inBackground(
      effects.lease(dashboard).then(() => {
        lease.until = now + LEASE_MS;
      }),
    );
  }
}
