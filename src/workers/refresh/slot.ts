const LOOK_MS = 50;
/** Most refreshes are over within this many looks, which is sooner than a message comes round again. */
const LOOKS = 40;
const RENEW_MS = 1000;
const LEASE_MS = 30_000;

/**
 * Room for one refresh, as two large ones would pass an isolate's 128 MB. It is leased, since an invocation that the
 * platform ends runs no `finally`.
 */
export class Slot {
  private lease = { until: 0 };

  /** False if the slot stayed taken, and `work` did not run. */
  async use(work: () => Promise<void>): Promise<boolean> {
    for (let looks = 0; Date.now() < this.lease.until; looks++) {
      if (looks === LOOKS) return false;
      await scheduler.wait(LOOK_MS);
    }
    const lease = { until: Date.now() + LEASE_MS };
    this.lease = lease;
    const renewal = setInterval(() => {
      lease.until = Date.now() + LEASE_MS;
    }, RENEW_MS);
    try {
      await work();
      return true;
    } finally {
      clearInterval(renewal);
      lease.until = 0;
    }
  }
}
