const encoder = new TextEncoder();
const [MINUS, POINT, ZERO] = encoder.encode("-.0");
/** A sign, a point, ten digits and a zero before the point. */
const DECIMAL_BYTES = 13;

/** A buffer that grows as text is added to it, and is used again. Strings would pile up as garbage. */
export class ByteSheet {
  length = 0;
  bytes: Uint8Array;
  view: DataView;

  constructor(capacity: number) {
    this.bytes = new Uint8Array(capacity);
    this.view = new DataView(this.bytes.buffer);
  }

  addBytes(source: Uint8Array, length: number): void {
    const bytes = this.reserve(length);
    for (let from = 0, to = this.length; from < length; from++) bytes[to++] = source[from];
    this.length += length;
  }

  addText(text: string): void {
    const bytes = this.reserve(3 * text.length);
    let at = 0;
    for (; at < text.length && text.charCodeAt(at) < 0x80; at++) bytes[this.length++] = text.charCodeAt(at);
    if (at < text.length) this.length += encoder.encodeInto(text.slice(at), bytes.subarray(this.length)).written;
  }

  /** `units / 10 ** scale`, with no zero that isn't needed. `units` lies within ±2 ** 31, and `scale` is under 10. */
  addDecimal(units: number, scale: number): void {
    const bytes = this.reserve(DECIMAL_BYTES);
    if (units < 0) bytes[this.length++] = MINUS;
    let rest = Math.abs(units) | 0;
    for (; scale > 0 && rest % 10 === 0; scale--) rest = (rest / 10) | 0;
    let digits = 1;
    for (let higher = rest; higher >= 10; higher = (higher / 10) | 0) digits++;
    const start = this.length;
    this.length += scale > 0 ? Math.max(digits, scale + 1) + 1 : digits;
    const point = scale > 0 ? this.length - scale - 1 : -1;
    for (let at = this.length - 1; at >= start; at--) {
      if (at === point) bytes[at--] = POINT;
      const tens = (rest / 10) | 0;
      bytes[at] = ZERO + rest - 10 * tens;
      rest = tens;
    }
  }

  /** A view of what was added, valid until more is. The sheet is then empty. */
  take(): Uint8Array {
    const taken = this.bytes.subarray(0, this.length);
    this.length = 0;
    return taken;
  }

  reserve(more: number): Uint8Array {
    if (this.length + more > this.bytes.length) {
      const bytes = new Uint8Array(Math.max(this.length + more, 2 * this.bytes.length));
      bytes.set(this.bytes);
      this.bytes = bytes;
      this.view = new DataView(bytes.buffer);
    }
    return this.bytes;
  }
}
