import { ByteWriter } from "hyparquet-writer";
import { refusal } from "../../src/shared/problems.ts";
import type { ByteRange, FileWriter, Sink } from "../../src/shared/snapshot/store.ts";

/** Keeps a snapshot in memory. What `read` returns is a view, not a copy. */
export function memorySink(): Sink {
  const files = new Map<string, Uint8Array>();
  return {
    async read(name: string, range?: ByteRange): Promise<Uint8Array> {
      const file = files.get(name);
      if (!file) throw refusal(410, "gone", "This snapshot is gone.");
      return range ? file.subarray(range.offset, range.offset + range.length) : file;
    },
    release: (): void => {},
    create(name: string): FileWriter {
      const out = new ByteWriter();
      return {
        write: async (bytes: Uint8Array): Promise<void> => out.appendBytes(bytes),
        close: async (): Promise<void> => void files.set(name, out.getBytes()),
        abort: async (): Promise<void> => {},
      };
    },
    async put(name: string, bytes: Uint8Array): Promise<void> {
      files.set(name, bytes.slice());
    },
    async remove(names: string[]): Promise<void> {
      for (const name of names) files.delete(name);
    },
  };
}
