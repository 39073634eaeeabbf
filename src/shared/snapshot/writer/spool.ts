import { ByteWriter } from "hyparquet-writer";
import { READ_AHEAD } from "../../parquet/delta.ts";
import { viewOf } from "../../parquet/page.ts";
import type { Sink } from "../store.ts";

export interface SpooledChunk {
  rows: number;
  bytes: number;
  view: DataView;
  /** Where each field starts in `view`. */
  offsets: number[];
}

interface SpoolFile {
  name: string;
  chunks: Omit<SpooledChunk, "view">[];
}

/**
 * Holds the rows between the two passes of a capture. Member order, decimal scales and the best layout are known
 * only once the last row is in, and by then the first ones no longer fit in memory.
 */
export class Spool {
  private readonly out = new ByteWriter();
  private readonly files: SpoolFile[] = [];
  private chunks: SpoolFile["chunks"] = [];
  bytes = 0;

  constructor(
    private readonly sink: Sink,
    private readonly prefix: string,
    private readonly fileBytes: number,
  ) {}

  async add(rows: number, fields: { encode(out: ByteWriter, rows: number): void }[]): Promise<void> {
    const start = this.out.index;
    const offsets = fields.map((field) => {
      const offset = this.out.index;
      field.encode(this.out, rows);
      return offset;
    });
    this.chunks.push({ rows, bytes: this.out.index - start, offsets });
    this.bytes += this.out.index - start;
    if (this.out.index < this.fileBytes) return;
    const file: SpoolFile = { name: `${this.prefix}/spool-${this.files.length}`, chunks: this.chunks };
    this.files.push(file);
    this.chunks = [];
    await this.sink.put(file.name, this.padded());
    this.out.index = 0;
  }

  async *read(): AsyncGenerator<SpooledChunk> {
    for (const { name, chunks } of this.files) {
      const view = viewOf(await this.sink.read(name));
      for (const chunk of chunks) yield { ...chunk, view };
    }
    const view = viewOf(this.padded());
    for (const chunk of this.chunks) yield { ...chunk, view };
  }

  async discard(): Promise<void> {
    if (this.files.length > 0) await this.sink.remove(this.files.map((file) => file.name));
  }

  private padded(): Uint8Array {
    this.out.appendBytes(new Uint8Array(READ_AHEAD));
    return this.out.getBytes();
  }
}
