import { once } from "node:events";
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { Readable } from "node:stream";

const MAX_SILENCE_MS = 300_000;

export interface Outgoing {
  method: string;
  headers: OutgoingHttpHeaders;
  content?: string | Blob;
  /** Told the size of each piece of a Blob as it is sent. */
  onSent?(bytes: number): void;
}

export interface Incoming {
  status: number;
  type: string;
  text: string;
}

/**
 * One request and its whole answer. It follows no redirect, which would take a connection's password to wherever it
 * points. `fetch` would double a short command's time, since Node loads and compiles its client at the first call.
 */
export async function exchange(url: string, { method, headers, content = "", onSent }: Outgoing): Promise<Incoming> {
  const { request: begin } = await (url.startsWith("https:") ? import("node:https") : import("node:http"));
  const request = begin(url, { method, headers, timeout: MAX_SILENCE_MS });
  request.on("timeout", () => request.destroy(new Error(`silent for ${MAX_SILENCE_MS / 1000} s`)));
  // A refusal may come while a file is still being sent, and the connection then breaks under it.
  request.on("error", () => {});

  let file: Readable | undefined;
  if (typeof content === "string") {
    request.end(content);
  } else {
    file = Readable.from(content.stream(), { objectMode: false }).on("error", (error) => request.destroy(error));
    file.on("data", (piece: Buffer) => onSent?.(piece.length)).pipe(request.setHeader("Content-Length", content.size));
  }
  try {
    const [response] = (await once(request, "response")) as [IncomingMessage];
    const text = Buffer.concat(await response.toArray()).toString();
    return { status: response.statusCode ?? 0, type: response.headers["content-type"] ?? "", text };
  } finally {
    file?.destroy();
    // Kept for the next request, the connection could be closing just as that is sent.
    request.socket?.destroy();
  }
}
