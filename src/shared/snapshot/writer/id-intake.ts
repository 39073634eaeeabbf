import type { ByteWriter } from "hyparquet-writer";
import { free } from "../../free.ts";
import { compareMembers } from "../../model/members.ts";
import { packDeltas, unpackDeltas } from "../../parquet/delta.ts";
import { utf8, viewOf } from "../../parquet/page.ts";
import type { Batch } from "../../sources/source.ts";
import type { IdColumn } from "../manifest.ts";
import { DictionaryWriter, readMember } from "./dictionary-writer.ts";
import { type IdField, notFinite, Replan } from "./fields.ts";
import { Interner, MAX_INTERNED_BYTES } from "./interner.ts";
import { DOT, MINUS, NINE, wholeNumber, ZERO } from "./number-text.ts";
import type { Output } from "./output.ts";
import { ShortValues } from "./short-values.ts";
import type { Sizes } from "./sizes.ts";
import type { SpooledChunk } from "./spool.ts";
import { WholeNumbers } from "./whole-numbers.ts";

/** Provisional ids below this stand for places among the whole numbers. */
const NULL_ID = -1;

/** From a place to its provisional id, and back. */
function mirrored(value: number): number {
  return NULL_ID - 1 - value;
}

/** Its ids need no order, and its values no dictionary. */
export function mayBeWholeNumbers(field: IdField): boolean {
  return field.type === "decimal" && !field.hasDictionary && !field.numberedBySource;
}

/** `0`, `0.0` or `0.0E0`, as the source spells it. */
function isZero(bytes: Uint8Array, start: number, end: number): boolean {
  let at = start;
  while (at < end && (bytes[at] === ZERO || bytes[at] === DOT)) at++;
  return at === end || bytes[at] > NINE;
}

/** Turns one field's values into ids: provisional ones for the spool, and final ones when that is read back. */
export class IdIntake {
  readonly column: IdColumn;
  /** How often the value differs from the row before, which tells whether the rows came sorted by it. */
  changes = 0;
  private previous = NULL_ID - 1;
  private readonly ids: Int32Array;
  private interner: Interner | undefined;
  /** Takes the values that it can, and leaves the rest to the interner. */
  private readonly wholes: WholeNumbers | undefined;
  private firstWholeId = 0;
  private short: ShortValues | undefined;
  private dictionary: DictionaryWriter | undefined;
  /** From provisional to final ids, where they differ. */
  private ranks: Int32Array | undefined;

  constructor(
    readonly field: IdField,
    private readonly index: number,
    private readonly output: Output,
    private readonly sizes: Sizes,
    wholeNumberBytes: number,
  ) {
    const { name, kind, numberedBySource } = field;
    this.column = { name, kind, size: 0, hasNull: false, numberedBySource };
    this.ids = new Int32Array(sizes.chunkRows);
    if (!numberedBySource) this.interner = new Interner();
    if (this.interner && kind !== "number") this.short = new ShortValues(this.interner);
    if (mayBeWholeNumbers(field)) this.wholes = new WholeNumbers(wholeNumberBytes);
  }

  /** The memory that numbering may hold after `rows` more rows. */
  internedBytes(rows: number): number {
    return (this.interner?.bytesAfter(rows) ?? 0) + (this.wholes?.bytes ?? 0);
  }

  /** Takes the batch's rows `from` up to `to`, as the chunk's rows from `at`. */
  take({ bytes, starts, ends, columns }: Batch, from: number, to: number, at: number): void {
    const { ids, interner, short, column } = this;
    const view = viewOf(bytes);
    let { previous, changes } = this;
    let { size } = column;
    for (let cell = from * columns + this.index; cell < to * columns; cell += columns) {
      const start = starts[cell];
      const end = ends[cell];
      let id = NULL_ID;
      if (end < 0) column.hasNull = true;
      else if (!interner) id = wholeNumber(bytes, start, end) - 1;
      else if (end - start > MAX_INTERNED_BYTES) throw new Replan("manyValues", this.field.column);
      else id = short ? short.intern(bytes, view, start, end) : this.internNumber(interner, bytes, start, end);
      if (id >= size) size = id + 1;
      if (id !== previous) changes++;
      previous = id;
      ids[at++] = id;
    }
    column.size = size;
    this.previous = previous;
    this.changes = changes;
  }

  /** `1.0` and `1.00` are one value, and so are 0 and -0. */
  private internNumber(interner: Interner, bytes: Uint8Array, start: number, end: number): number {
    if (bytes[end - 1] > NINE) throw notFinite(this.field, utf8.decode(bytes.subarray(start, end)));
    if (this.field.type === "decimal") {
      let point = start;
      while (point < end && bytes[point] !== DOT) point++;
      while (end > point && (bytes[end - 1] === ZERO || end - 1 === point)) end--;
    }
    if (bytes[start] === MINUS && isZero(bytes, start + 1, end)) start++;
    const place = this.wholes?.add(bytes, start, end) ?? -1;
    return place >= 0 ? mirrored(place) : interner.intern(bytes, start, end);
  }

  encode(out: ByteWriter, rows: number): void {
    packDeltas(out, this.ids.subarray(0, rows));
  }

  /** For the members, ascending, whether they were numbered here or by the source. */
  members(): DictionaryWriter {
    this.dictionary ??= new DictionaryWriter(this.field, `members-${this.index}`, this.output, this.sizes);
    return this.dictionary;
  }

  /** Writes the dictionary, if there is to be one, and lets go of the values. */
  async finish(): Promise<void> {
    if (this.field.hasDictionary && !this.column.dictionary) await this.writeDictionary();
    if (this.wholes && this.interner) {
      this.firstWholeId = this.interner.size;
      this.column.size = this.firstWholeId + this.wholes.finish();
    }
    this.dropInterner();
  }

  dispose(): void {
    this.dropInterner();
    this.wholes?.dispose();
  }

  private dropInterner(): void {
    this.interner?.dispose();
    this.interner = this.short = undefined;
  }

  private async writeDictionary(): Promise<void> {
    const { interner, column } = this;
    const members = this.members();
    if (interner) {
      const ascending = this.sort(interner);
      this.ranks = new Int32Array(interner.size);
      for (let rank = 0; rank < ascending.length; rank++) {
        this.ranks[ascending[rank]] = rank;
        if (members.add(interner.value(ascending[rank]))) await members.flush();
      }
      free(ascending);
    }
    if (members.size < column.size) throw new Error(`The source sent too few members of ${column.name}`);
    column.size = members.size;
    column.dictionary = await members.finish();
    column.textBytes = members.textBytes;
    this.dictionary = undefined;
  }

  private sort(interner: Interner): Int32Array {
    const ids = new Int32Array(interner.size).map((_, id) => id);
    if (this.field.kind !== "number") return ids.sort((left, right) => interner.compare(left, right));
    const member = (id: number): string => readMember(this.field, interner.value(id));
    const doubles = new Float64Array(ids.length).map((_, id) => Number(utf8.decode(interner.value(id))));
    return ids.sort(
      (left, right) => doubles[left] - doubles[right] || compareMembers(member(left), member(right), "number"),
    );
  }

  /** The final ids of the chunks' rows, after `finish`. */
  read(chunks: SpooledChunk[], out: Int32Array): void {
    const { ids, ranks, wholes, firstWholeId } = this;
    const { size } = this.column;
    let at = 0;
    for (const { view, offsets, rows } of chunks) {
      unpackDeltas(view, offsets[this.index], ids);
      for (let row = 0; row < rows; row++) {
        const id = ids[row];
        if (id > NULL_ID) out[at++] = ranks ? ranks[id] : id;
        else out[at++] = wholes && id < NULL_ID ? firstWholeId + wholes.idAt(mirrored(id)) : size;
      }
    }
  }
}
