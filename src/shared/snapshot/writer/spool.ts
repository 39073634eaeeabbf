import { ByteWriter } from "hyparquet-writer";
import { free } from "../../free.ts";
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

  /** The chunks in order, `count` at a time. Each lot is good until the next is asked for. */
  async *read(count: number): AsyncGenerator<SpooledChunk[]> {
    const lot: SpooledChunk[] = [];
    const spent: DataView[] = [];
    for (const file of [...this.files, undefined]) {
      const view = viewOf(file ? await this.sink.read(file.name) : this.padded());
      for (const chunk of file?.chunks ?? this.chunks) {
        if (lot.push({ ...chunk, view }) < count) continue;
        yield lot.splice(0);
        for (const each of spent.splice(0)) this.sink.release(each);
      }
      if (file) spent.push(view);
    }
    if (lot.length > 0) yield lot;
    for (const each of spent) this.sink.release(each);
  }

  async discard(): Promise<void> {
    free(this.out);
    if (this.files.length > 0) await this.sink.remove(this.files.map((file) => file.name));
  }

  private padded(): Uint8Array {
    this.out.appendBytes(new Uint8Array(READ_AHEAD));
    return this.out.getBytes();
  }
}
