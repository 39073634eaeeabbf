import { memorySink } from "../snapshot/memory-sink.ts";
import type { FileWriter, Sink } from "../snapshot/store.ts";

/** A seed outgrew the memory that it may have. */
export class SinkFull extends Error {
  constructor(readonly table: string) {
    super(`The table ${table} doesn't fit in memory`);
  }
}

/** A snapshot in memory, whose files together, temporary ones too, never take more than `maxBytes`. */
export function boundedSink(maxBytes: number): Sink {
  const sink = memorySink();
  const sizes = new Map<string, number>();
  let total = 0;

  function resize(name: string, bytes: number): void {
    total += bytes - (sizes.get(name) ?? 0);
    sizes.set(name, bytes);
    if (total > maxBytes && name.includes("/")) throw new SinkFull(name.split("/")[0]);
  }

  return {
    ...sink,
    create(name: string): FileWriter {
      const file = sink.create(name);
      resize(name, 0);
      return {
        ...file,
        async write(bytes: Uint8Array): Promise<void> {
          resize(name, (sizes.get(name) ?? 0) + bytes.length);
          await file.write(bytes);
        },
      };
    },
    async put(name: string, bytes: Uint8Array): Promise<void> {
      resize(name, bytes.length);
      await sink.put(name, bytes);
    },
    remove(names: string[]): Promise<void> {
      for (const name of names) {
        total -= sizes.get(name) ?? 0;
        sizes.delete(name);
      }
      return sink.remove(names);
    },
  };
}
