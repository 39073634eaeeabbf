import type { PageData } from "../../shared/page/page-data.ts";
import { renderPage } from "../../shared/page/render.ts";
import type { SizedStream } from "../../shared/storage/edge-cache.ts";
import { openIsland } from "../../shared/storage/stored-island.ts";
import type { CachedPage } from "./isolate.ts";
import type { Visit } from "./visit.ts";

/** A larger island is streamed into each answer, so that a crowd of slow readers holds none of it in memory. */
const MAX_HELD_ISLAND_BYTES = 128 * 1024;

const encoder = new TextEncoder();

function islandOf({ bucket, edge, pointer }: Visit, snapshot: string): Promise<SizedStream> {
  return openIsland(bucket, edge, pointer.dashboard, snapshot);
}

export async function buildPage(visit: Visit, data: PageData): Promise<CachedPage> {
  const { snapshot } = data.status;
  if (!snapshot || !data.view.datasets.some(({ inFile }) => inFile)) return { head: encoder.encode(renderPage(data)) };

  const gap = crypto.randomUUID();
  const [head, tail] = renderPage({ ...data, island: gap }).split(JSON.stringify(gap));
  const { body, size } = await islandOf(visit, snapshot);
  if (size <= MAX_HELD_ISLAND_BYTES) return { head: encoder.encode(head + (await new Response(body).text()) + tail) };
  await body.cancel();
  return { head: encoder.encode(head), rest: { snapshot, tail: encoder.encode(tail) } };
}

export async function pageBody(visit: Visit, { head, rest }: CachedPage): Promise<Uint8Array | ReadableStream> {
  if (!rest) return head;
  const { body, size } = await islandOf(visit, rest.snapshot);
  const { readable, writable } = new FixedLengthStream(head.length + size + rest.tail.length);
  const send = async (): Promise<void> => {
    await new Blob([head]).stream().pipeTo(writable, { preventClose: true });
    await body.pipeTo(writable, { preventClose: true });
    await new Blob([rest.tail]).stream().pipeTo(writable);
  };
  // It fails when a reader leaves, and a page that is cut short is short of its stated length.
  visit.context.waitUntil(send().catch(() => {}));
  return readable;
}
