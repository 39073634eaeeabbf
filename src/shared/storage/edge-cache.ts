const KEEP_SECONDS = 24 * 60 * 60;
const MAX_PENDING_BYTES = 6 * 2 ** 20;

/** Bytes that never change, in the data centre's cache. A cache that fails is only a miss. */
export class EdgeCache {
  private pendingBytes = 0;

  constructor(
    private readonly origin: string,
    private readonly context: Pick<ExecutionContext, "waitUntil">,
  ) {}

  async get(key: string): Promise<Uint8Array | undefined> {
    try {
      const response = await caches.default.match(this.url(key));
      return response && new Uint8Array(await response.arrayBuffer());
    } catch (error) {
      console.error(error);
      return undefined;
    }
  }

  /** Copies `bytes` and stores them in the background. It makes the caller wait only once such copies pile up. */
  async put(key: string, bytes: Uint8Array): Promise<void> {
    const { length } = bytes;
    const response = new Response(bytes, { headers: { "Cache-Control": `max-age=${KEEP_SECONDS}` } });
    this.pendingBytes += length;
    const stored = caches.default
      .put(this.url(key), response)
      .catch(console.error)
      .finally(() => {
        this.pendingBytes -= length;
      });
    this.context.waitUntil(stored);
    if (this.pendingBytes > MAX_PENDING_BYTES) await stored;
  }

  private url(key: string): string {
    return `${this.origin}/.cache/${encodeURIComponent(key)}`;
  }
}
