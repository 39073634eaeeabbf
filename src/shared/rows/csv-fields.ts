import { ByteSheet } from "../csv/byte-sheet.ts";
import { csvField, isPlainField } from "../csv/csv.ts";
import { memberValue } from "../model/members.ts";
import type { Dataset } from "../snapshot/dataset.ts";
import type { Dictionary } from "../snapshot/dictionary.ts";
import type { IdColumn } from "../snapshot/manifest.ts";
import { type Batch, distinctIds, EXACT_UNITS, numbersAt, unitsAt, type ValueAt } from "./batch.ts";
import type { RowColumn } from "./columns.ts";

const FEW_MEMBERS = { count: 32_768, bytes: 2 ** 20 };
/** Its id, and where its field ends. */
const BYTES_PER_MEMBER = 8;
/** With more places, a listing's number may have an exponent, and the file is to spell it the same. */
const PLAIN_SCALE = 6;

/** One column of a batch, as CSV. */
export interface Fields {
  /** To be awaited each time that the batch has been filled. */
  load?(): Promise<void>;
  write(row: number, out: ByteSheet): void;
}

function hasFewMembers({ size, textBytes = 0 }: IdColumn): boolean {
  return size <= FEW_MEMBERS.count && textBytes <= FEW_MEMBERS.bytes;
}

/** What a row of a batch takes for a column, going by the average length of its members. */
export function fieldBytes(data: Dataset, { stored, parts }: RowColumn): number {
  const members = stored === "members" ? data.ids(parts[0]) : undefined;
  if (!members || hasFewMembers(members)) return 8 * parts.length;
  return 8 + BYTES_PER_MEMBER + (members.textBytes ?? 0) / members.size;
}

export function fieldsOf(data: Dataset, column: RowColumn, batch: Batch): Fields {
  const limbs = batch.partsOf(column);
  if (column.stored === "members") return new MemberFields(data, column.parts[0], limbs[0], batch);
  return column.stored === "numbers" ? new NumberFields(limbs, column.scale ?? null) : new NumberFields(limbs, 0, 1);
}

class NumberFields implements Fields {
  private readonly valueAt: ValueAt;

  /** `shift` makes ids count from 1. */
  constructor(
    private readonly limbs: Float64Array[],
    private readonly scale: number | null,
    private readonly shift: number = 0,
  ) {
    this.valueAt = numbersAt(limbs, scale);
  }

  write(row: number, out: ByteSheet): void {
    const { scale } = this;
    const units = unitsAt(this.limbs, row) + this.shift;
    if (scale !== null && scale <= PLAIN_SCALE && Math.abs(units) < EXACT_UNITS) out.addDecimal(units, scale);
    else out.addText(csvField(this.valueAt(row), true));
  }
}

/** Spells out all members once if they are few, and else those of each filling of the batch. */
class MemberFields implements Fields {
  private readonly dictionary: Dictionary;
  private readonly fields = new ByteSheet(2 ** 12);
  /** The field at place n lies from `bounds[n]` up to `bounds[n + 1]`. */
  private readonly bounds: Int32Array;
  /** Ascending. Without them, a member's place is its id. */
  private readonly ids: Int32Array | undefined;
  private count = 0;

  constructor(
    data: Dataset,
    name: string,
    private readonly rowIds: Float64Array,
    private readonly batch: Batch,
  ) {
    this.dictionary = data.dictionary(name);
    this.ids = hasFewMembers(data.ids(name)) ? undefined : new Int32Array(batch.capacity);
    this.bounds = new Int32Array((this.ids?.length ?? this.dictionary.size) + 1);
  }

  async load(): Promise<void> {
    const { dictionary, fields, bounds, ids } = this;
    if (!ids && this.count > 0) return;
    const { kind } = dictionary;
    const wanted = ids && distinctIds(this.rowIds.subarray(0, this.batch.count), ids);
    fields.length = 0;
    this.count = 0;
    await dictionary.forEach((member) => {
      if (kind === "text" && isPlainField(member.bytes, member.length)) fields.addBytes(member.bytes, 0, member.length);
      else fields.addText(csvField(memberValue(member.text(), kind), kind === "number"));
      bounds[++this.count] = fields.length;
    }, wanted);
  }

  write(row: number, out: ByteSheet): void {
    const id = this.rowIds[row];
    if (!(id >= 0)) return;
    const place = this.ids ? placeOf(id, this.ids, this.count) : id | 0;
    out.addBytes(this.fields.bytes, this.bounds[place], this.bounds[place + 1]);
  }
}

/** `id` is among the first `count` of `ids`, which ascend. */
function placeOf(id: number, ids: Int32Array, count: number): number {
  let low = 0;
  for (let rest = count; rest > 1; rest -= rest >> 1) low += (rest >> 1) & ~((id - ids[low + (rest >> 1)]) >> 31);
  return low;
}
