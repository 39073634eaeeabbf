/** Turns a producer that calls into an iterable that is pulled. The producer waits while its value is in use. */
export class Handoff<T> implements AsyncIterable<T> {
  private offer?: { value: T; release(): void };
  private outcome?: { failed: boolean; error?: unknown };
  private wake = (): void => {};

  /** Resolves when the consumer has finished with the value. */
  give(value: T): Promise<void> {
    return new Promise((release) => {
      this.offer = { value, release };
      this.wake();
    });
  }

  /** The iteration ends, or throws, as `work` does. */
  endWith(work: Promise<unknown>): void {
    const settle = (failed: boolean, error?: unknown): void => {
      this.outcome = { failed, error };
      this.wake();
    };
    work.then(
      () => settle(false),
      (error) => settle(true, error),
    );
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T> {
    for (;;) {
      const { offer, outcome } = this;
      if (outcome?.failed) throw outcome.error;
      if (offer) {
        this.offer = undefined;
        yield offer.value;
        offer.release();
      } else if (outcome) {
        return;
      } else {
        await new Promise<void>((resolve) => {
          this.wake = resolve;
        });
      }
    }
  }
}
