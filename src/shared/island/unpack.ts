import { decodeBase64 } from "hono/utils/encode";
import type { ByteRange, Files } from "../snapshot/store.ts";
import { gunzip } from "./gzip.ts";

/** The files that `packIsland` wrote. Each is inflated when it is first read. */
export function islandFiles(island: string): Files {
  const packed = new Map<string, string>(Object.entries(JSON.parse(island)));
  const inflated = new Map<string, Promise<Uint8Array>>();

  function whole(name: string): Promise<Uint8Array> {
    const text = packed.get(name);
    if (text === undefined) throw new Error(`The island has no file ${name}`);
    const file = inflated.get(name) ?? gunzip(decodeBase64(text));
    inflated.set(name, file);
    return file;
  }

  return {
    async read(name: string, range?: ByteRange): Promise<Uint8Array> {
      const file = await whole(name);
      return range ? file.subarray(range.offset, range.offset + range.length) : file;
    },
    release: (): void => {},
  };
}
