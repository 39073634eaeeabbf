import { readVarInt } from "hyparquet/src/thrift.js";
import type { ByteWriter } from "hyparquet-writer";

// Ids of one or two whole bytes need no decoding. To Parquet they are RLE_DICTIONARY: one bit-packed run of indexes into
// a dictionary that counts from 0.

export type IdBytes = 1 | 2;

const RUN_VALUES = 8;

/** Undefined if ids up to this one are too large. */
export function idBytesFor(greatest: number): IdBytes | undefined {
  return greatest < 2 ** 8 ? 1 : greatest < 2 ** 15 ? 2 : undefined;
}

export function writeCountingDictionary(out: ByteWriter, size: number): void {
  for (let id = 0; id < size; id++) out.appendUint32(id);
}

/** Returns a function that writes a page, through a buffer that it reuses. */
export function plainIdsWriter(idBytes: IdBytes, pageRows: number): (out: ByteWriter, ids: Int32Array) => void {
  const narrow = new (idBytes === 1 ? Uint8Array : Int16Array)(pageRows + RUN_VALUES);
  return (out, ids) => {
    const groups = Math.ceil(ids.length / RUN_VALUES);
    narrow.fill(0, ids.length).set(ids);
    out.appendUint8(8 * idBytes);
    out.appendVarInt((groups << 1) | 1);
    out.appendBytes(new Uint8Array(narrow.buffer, 0, groups * RUN_VALUES * idBytes));
  };
}

/** A page's ids. Those of two bytes are copied to `spare`, since a page may start at an odd byte. */
export function readPlainIds(view: DataView, offset: number, rows: number, spare: Int32Array): Uint8Array | Int16Array {
  const idBytes = view.getUint8(offset) / 8;
  const reader = { view, offset: offset + 1 };
  readVarInt(reader);
  const bytes = new Uint8Array(view.buffer, view.byteOffset + reader.offset, rows * idBytes);
  if (idBytes === 1) return bytes;
  new Uint8Array(spare.buffer, spare.byteOffset, bytes.length).set(bytes);
  return new Int16Array(spare.buffer, spare.byteOffset, rows);
}
