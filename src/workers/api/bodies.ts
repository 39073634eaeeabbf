import type { MiddlewareHandler } from "hono";
import type { SpecText } from "../../shared/db/dashboards.ts";
import { refusal } from "../../shared/problems.ts";

interface Limit {
  bytes: number;
  inWords: string;
}

const SPEC_LIMIT: Limit = { bytes: 5 * 2 ** 20, inWords: "5 MiB" };
const JSON_LIMIT: Limit = { bytes: 16 * 2 ** 10, inWords: "16 KiB" };
const DRAIN_MS = 1000;

/**
 * Refuses on the declared length if there is one, and else as soon as the limit is passed. Hono's `bodyLimit` would
 * keep the stream locked, so that it could not be drained.
 */
async function readBytes({ headers, body }: Request, limit: Limit): Promise<ArrayBuffer> {
  function check(size: number): void {
    if (size > limit.bytes)
      throw refusal(413, "too_large", `The request's body is over the limit of ${limit.inWords}.`);
  }
  check(Number(headers.get("Content-Length")));
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    check(size);
    chunks.push(chunk);
  }
  return new Blob(chunks).arrayBuffer();
}

/** A client that is still sending when the connection closes sees a reset instead of its refusal. */
export const drainUnreadBody: MiddlewareHandler = async (c, next) => {
  const { body } = c.req.raw;
  await next();
  if (!body || c.res.ok) return;
  await Promise.race([body.pipeTo(new WritableStream()).catch(() => {}), scheduler.wait(DRAIN_MS)]);
};

/** Reads the body as JSON whatever it is labelled, as `curl -d` needs, and an empty one as `{}`. */
export const jsonBody: MiddlewareHandler = async (c, next) => {
  const body = new TextDecoder().decode(await readBytes(c.req.raw, JSON_LIMIT)) || "{}";
  c.req.raw = new Request(c.req.url, { method: c.req.method, headers: { "Content-Type": "application/json" }, body });
  await next();
};

export async function readSpecText(request: Request): Promise<SpecText> {
  const text = decodeExactly(await readBytes(request, SPEC_LIMIT));
  if (text === undefined || text.includes("\0")) {
    throw refusal(400, "bad_request", "The spec is not UTF-8 text. Save it as UTF-8.");
  }
  const isJson = /[/+]json\b/i.test(request.headers.get("Content-Type") ?? "");
  return { text, mediaType: isJson ? "application/json" : "application/yaml" };
}

/** Text that encodes back to the same bytes, a byte order mark included. */
function decodeExactly(bytes: ArrayBuffer): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
