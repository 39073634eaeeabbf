import { readVarInt } from "hyparquet/src/thrift.js";

interface Reader {
  view: DataView;
  offset: number;
}

/** `unpackDeltas` reads whole words, so this many bytes must follow the last page. */
export const READ_AHEAD = 8;

function readZigZag(reader: Reader): number {
  const zigzag = readVarInt(reader);
  return (zigzag >>> 1) ^ -(zigzag & 1);
}

/**
 * Decodes DELTA_BINARY_PACKED INT32 into a reused array, and returns the count. Decoding is most of a scan:
 * this takes one load for a value, where the library's decoder loops over its bytes.
 */
export function unpackDeltas(view: DataView, offset: number, out: Int32Array): number {
  const reader: Reader = { view, offset };
  const blockSize = readVarInt(reader);
  const miniblocks = readVarInt(reader);
  const count = readVarInt(reader);
  const miniblockSize = (blockSize / miniblocks) | 0;
  let value = readZigZag(reader);
  if (count > 0) out[0] = value;

  for (let at = 1; at < count; ) {
    const minDelta = readZigZag(reader);
    const widths = reader.offset;
    let start = widths + miniblocks;
    for (let miniblock = 0; miniblock < miniblocks && at < count; miniblock++) {
      const width = view.getUint8(widths + miniblock);
      const end = Math.min(at + miniblockSize, count);
      let bit = start << 3;
      if (width <= 25) {
        const mask = (1 << width) - 1;
        for (; at < end; at++, bit = (bit + width) | 0) {
          value = (value + minDelta + ((view.getInt32(bit >> 3, true) >> (bit & 7)) & mask)) | 0;
          out[at] = value;
        }
      } else {
        const mask = -1 >>> (32 - width);
        for (; at < end; at++, bit = (bit + width) | 0) {
          const low = view.getInt32(bit >> 3, true) >>> (bit & 7);
          const high = (view.getUint8((bit >> 3) + 4) << 24) << (8 - (bit & 7));
          value = (value + minDelta + ((low | high) & mask)) | 0;
          out[at] = value;
        }
      }
      start += (miniblockSize * width) >> 3;
    }
    reader.offset = start;
  }
  return count;
}
