import type { MiddlewareHandler } from "hono";
import { refusal } from "../problems.ts";
import { shallowJson } from "./json-depth.ts";

const KIB = 1024;
const MIB = 1024 * KIB;
const DRAIN_MS = 1000;

/**
 * Refuses on the declared length if there is one, and else as soon as the limit is passed. Hono's `bodyLimit` would
 * keep the stream locked, so that it could not be drained.
 */
export async function readBody({ headers, body }: Request, maxBytes: number): Promise<ArrayBuffer> {
  function check(size: number): void {
    if (size <= maxBytes) return;
    const limit = maxBytes < MIB ? `${maxBytes / KIB} KiB` : `${maxBytes / MIB} MiB`;
    throw refusal(413, "too_large", `The request's body is over the limit of ${limit}.`);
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

/** A body that is safe to parse as JSON. */
export async function readJsonText(request: Request, maxBytes: number): Promise<string> {
  return shallowJson(new TextDecoder().decode(await readBody(request, maxBytes)));
}

/** A client that is still sending when the connection closes sees a reset instead of its refusal. */
export const drainUnreadBody: MiddlewareHandler = async (c, next) => {
  const { body } = c.req.raw;
  await next();
  if (!body || c.res.ok) return;
  await Promise.race([body.pipeTo(new WritableStream()).catch(() => {}), scheduler.wait(DRAIN_MS)]);
};
