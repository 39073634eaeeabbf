const KEEP_SECONDS = 24 * 60 * 60;

/** Bytes that never change, in the data centre's cache. A cache that fails is only a miss. */
export class EdgeCache {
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

  /** Copies `bytes`, and stores them after the reader has been answered. */
  put(key: string, bytes: Uint8Array): void {
    const response = new Response(bytes, { headers: { "Cache-Control": `max-age=${KEEP_SECONDS}` } });
    this.context.waitUntil(caches.default.put(this.url(key), response).catch(console.error));
  }

  private url(key: string): string {
    return `${this.origin}/.cache/${encodeURIComponent(key)}`;
  }
}
