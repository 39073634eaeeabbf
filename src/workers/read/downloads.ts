import { refusal } from "../../shared/problems.ts";
import type { Framing } from "./framing.ts";

const MAX_DOWNLOADS = 3;
const STALLED_MS = 10_000;

const encoder = new TextEncoder();

interface Download {
  /** When its reader last took a piece. */
  activeAt: number;
  pieces?: AsyncGenerator<string>;
}

/**
 * The downloads under way in an isolate. Each holds a segment in memory, so they are few, and one whose reader has
 * stalled gives way to a newcomer. That also clears away those that workerd has ended without a word.
 */
export class Downloads {
  private readonly running = new Set<Download>();

  /** A stream that makes a piece only when its reader wants one. A failure breaks it off. */
  async stream(open: () => Promise<AsyncGenerator<string>>, framing: Framing): Promise<ReadableStream<Uint8Array>> {
    const download = this.admit();
    const end = (): void => this.end(download);
    const fail = (error: unknown): never => {
      end();
      throw error;
    };
    const pieces = await open().catch(fail);
    if (this.running.has(download)) download.pieces = pieces;
    return this.streamOf(download, framing);
  }

  private streamOf(download: Download, framing: Framing): ReadableStream<Uint8Array> {
    return new ReadableStream({
      pull: async (controller): Promise<void> => {
        const piece = await download.pieces?.next().catch(console.error);
        download.activeAt = Date.now();
        const parts = !piece
          ? framing.broken()
          : piece.done
            ? framing.end()
            : framing.frame(encoder.encode(piece.value));
        for (const part of parts) controller.enqueue(part);
        if (piece && !piece.done) return;
        this.end(download);
        controller.close();
      },
      cancel: (): void => this.end(download),
    });
  }

  private admit(): Download {
    const now = Date.now();
    const stalled = [...this.running].find(({ activeAt }) => now - activeAt > STALLED_MS);
    if (this.running.size >= MAX_DOWNLOADS) {
      if (!stalled) throw refusal(429, "busy", "Too many downloads are under way. Try again shortly.");
      this.end(stalled);
    }
    const download = { activeAt: now };
    this.running.add(download);
    return download;
  }

  private end(download: Download): void {
    download.pieces = undefined;
    this.running.delete(download);
  }
}
