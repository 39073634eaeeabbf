import { ByteWriter } from "hyparquet-writer";
import { POWERS_OF_TEN } from "../../model/decimal.ts";
import { packDeltas, unpackDeltas } from "../../parquet/delta.ts";
import { bytesOf, utf8 } from "../../parquet/page.ts";
import type { Batch } from "../../sources/source.ts";
import { LIMB_BASE, LIMB_DIGITS, type NumberColumn } from "../manifest.ts";
import { badValue, type NumberField, notFinite, Replan } from "./fields.ts";
import { DOUBLE_DIGITS, NumberText } from "./number-text.ts";
import { readDouble } from "./read-double.ts";
import type { SpooledChunk } from "./spool.ts";

const MAX_DIGITS = 96;

/** In place of a scale. A long value is spooled as its text, and its `units` is that text's length. */
const NULL_VALUE = -1;
const LONG_VALUE = -2;

/** Spools one field's numbers as they come, and reads them back at the column's scale, limb by limb. */
export class NumberIntake {
  private readonly isDouble: boolean;
  private readonly text = new NumberText();
  private readonly units: Float64Array;
  private readonly scales: Int32Array;
  private readonly ints: Int32Array;
  private readonly longValues = new ByteWriter();
  private wholeDigits = 0;
  private scale = 0;
  private hasNull = false;

  constructor(
    readonly field: NumberField,
    private readonly index: number,
    chunkRows: number,
  ) {
    this.isDouble = field.type === "double";
    this.units = new Float64Array(chunkRows);
    this.scales = new Int32Array(chunkRows);
    this.ints = new Int32Array(chunkRows);
  }

  /** Takes the batch's rows `from` up to `to`, as the chunk's rows from `at`. */
  take({ bytes, starts, ends, columns }: Batch, from: number, to: number, at: number): void {
    const { units, scales } = this;
    for (let cell = from * columns + this.index; cell < to * columns; cell += columns, at++) {
      if (ends[cell] < 0) {
        this.hasNull = true;
        units[at] = 0;
        scales[at] = NULL_VALUE;
      } else if (this.isDouble) {
        units[at] = this.finiteDouble(bytes, starts[cell], ends[cell]);
        scales[at] = 0;
      } else {
        this.takeDecimal(bytes, starts[cell], ends[cell], at);
      }
    }
    if (this.field.ordered && this.wholeDigits + this.scale > DOUBLE_DIGITS)
      throw new Replan("wide", this.field.column);
  }

  private finiteDouble(bytes: Uint8Array, start: number, end: number): number {
    const value = readDouble(bytes, start, end);
    if (!Number.isFinite(value)) throw notFinite(this.field, utf8.decode(bytes.subarray(start, end)));
    return value;
  }

  private takeDecimal(bytes: Uint8Array, start: number, end: number, at: number): void {
    const { text } = this;
    if (!text.read(bytes, start, end)) throw notFinite(this.field, utf8.decode(bytes.subarray(start, end)));
    if (text.wholeDigits > this.wholeDigits || text.fractionDigits > this.scale) {
      this.wholeDigits = Math.max(this.wholeDigits, text.wholeDigits);
      this.scale = Math.max(this.scale, text.fractionDigits);
      if (this.wholeDigits + this.scale > MAX_DIGITS) {
        const why = `and so needs more than ${MAX_DIGITS} digits. Round it in the SQL, or cast it to double precision.`;
        throw badValue(this.field, utf8.decode(bytes.subarray(start, end)), why);
      }
    }
    if (text.digits <= DOUBLE_DIGITS) {
      this.units[at] = text.units;
      this.scales[at] = text.scale;
    } else {
      const length = Math.min(end, text.point + 1 + text.fractionDigits) - start;
      this.longValues.appendBytes(bytes.subarray(start, start + length));
      this.units[at] = length;
      this.scales[at] = LONG_VALUE;
    }
  }

  /** The offsets of its second and third parts, whether units are ints, then: scales, units, long values. */
  encode(out: ByteWriter, rows: number): void {
    const units = this.units.subarray(0, rows);
    let fitsInts = true;
    for (let row = 0; row < rows && fitsInts; row++) fitsInts = (units[row] | 0) === units[row];
    const header = out.index;
    out.appendUint32(0);
    out.appendUint32(0);
    out.appendUint8(Number(fitsInts));
    packDeltas(out, this.scales.subarray(0, rows));
    out.view.setUint32(header, out.index, true);
    this.ints.set(units);
    if (fitsInts) packDeltas(out, this.ints.subarray(0, rows));
    else out.appendBytes(bytesOf(units));
    out.view.setUint32(header + 4, out.index, true);
    out.appendBytes(this.longValues.getBytes());
    this.longValues.index = 0;
  }

  /** Loads a chunk's units and scales, and returns its long values. */
  private decode({ view, offsets, rows }: SpooledChunk): Uint8Array {
    const header = offsets[this.index];
    const unitsAt = view.getUint32(header, true);
    const longAt = view.getUint32(header + 4, true);
    unpackDeltas(view, header + 9, this.scales);
    if (view.getUint8(header + 8)) this.units.set(this.ints.subarray(0, unpackDeltas(view, unitsAt, this.ints)));
    else bytesOf(this.units).set(new Uint8Array(view.buffer, view.byteOffset + unitsAt, 8 * rows));
    return new Uint8Array(view.buffer, view.byteOffset + longAt, view.byteLength - longAt);
  }

  private get limbCount(): number {
    return Math.max(1, Math.ceil((this.wholeDigits + this.scale) / LIMB_DIGITS));
  }

  /** Once all rows are in. The ranges are for the writer to fill. */
  describe(): NumberColumn {
    const { name } = this.field;
    return {
      name,
      limbs: this.limbCount === 1 ? [name] : Array.from({ length: this.limbCount }, (_, limb) => `limb${limb}:${name}`),
      scale: this.isDouble ? null : this.scale,
      hasNull: this.hasNull,
      range: [0, 0],
      bulk: [0, 0],
    };
  }

  /** One limb of the chunks' rows, with NaN for NULL. Each limb has the sign of its value. */
  read(chunks: SpooledChunk[], limb: number, out: Float64Array): void {
    const { units, scales, text } = this;
    const lowest = limb * LIMB_DIGITS - this.scale;
    const isWhole = this.limbCount === 1;
    let at = 0;
    for (const chunk of chunks) {
      const longValues = this.decode(chunk);
      let longAt = 0;
      for (let row = 0; row < chunk.rows; row++, at++) {
        const shift = -lowest - scales[row];
        if (scales[row] === NULL_VALUE) out[at] = Number.NaN;
        else if (scales[row] === LONG_VALUE) {
          text.read(longValues, longAt, longAt + units[row]);
          out[at] = text.digitsFrom(longValues, lowest, LIMB_DIGITS);
          longAt += units[row];
        } else if (isWhole)
          out[at] = shift < 0 ? units[row] / POWERS_OF_TEN[-shift] : units[row] * POWERS_OF_TEN[shift];
        else out[at] = lowestLimb(units[row], shift);
      }
    }
  }
}

/** The last limb of the whole part of `units * 10 ** shift`, without forming a product that could lose digits. */
function lowestLimb(units: number, shift: number): number {
  if (shift >= LIMB_DIGITS) return 0;
  if (shift >= 0) return (units % POWERS_OF_TEN[LIMB_DIGITS - shift]) * POWERS_OF_TEN[shift];
  return Math.trunc(units / POWERS_OF_TEN[-shift]) % LIMB_BASE;
}
