/** Sets or clears the bits from `from` up to `to`. */
export function setBits(bits: Int32Array, from: number, to: number, on: boolean): void {
  for (let id = from; id < to; ) {
    const count = Math.min(32 - (id & 31), to - id);
    const mask = (-1 >>> (32 - count)) << id;
    bits[id >> 5] = on ? bits[id >> 5] | mask : bits[id >> 5] & ~mask;
    id += count;
  }
}

export function bitsIn(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function countBits(bits: Int32Array): number {
  let count = 0;
  for (let at = 0; at < bits.length; at++) count += bitsIn(bits[at]);
  return count;
}
