import { csvField, isPlainField } from "../csv/csv.ts";
import { SpelledColumn } from "../csv/spelled-column.ts";
import { memberValue } from "../model/members.ts";
import type { Dataset } from "../snapshot/dataset.ts";
import type { IdColumn } from "../snapshot/manifest.ts";
import { type Batch, distinctIds, numbersAt, unitsAt } from "./batch.ts";
import type { RowColumn } from "./columns.ts";

const FEW_MEMBERS = { count: 32_768, bytes: 2 ** 20 };
/** A row's stored value, and which field it has. */
const BYTES_PER_ROW = 12;
/** Where a field ends, and its member's id. */
const BYTES_PER_FIELD = 8;
/** About what a limb or a double takes as text. */
const BYTES_PER_NUMBER = 16;
/** With more places, a listing's number may have an exponent, and the file is to spell it the same. */
const PLAIN_SCALE = 6;

/** One column of a batch, as CSV. */
export interface Fields {
  spelled: SpelledColumn;
  /** To be awaited each time that the batch has been filled. */
  load(): Promise<void> | void;
}

function hasFewMembers({ size, textBytes = 0 }: IdColumn): boolean {
  return size <= FEW_MEMBERS.count && textBytes <= FEW_MEMBERS.bytes;
}

/** What a row of a batch takes for a column, going by the average length of its members. */
export function fieldBytes(data: Dataset, { stored, parts }: RowColumn): number {
  if (stored !== "members") return (BYTES_PER_ROW + BYTES_PER_NUMBER) * parts.length;
  const members = data.ids(parts[0]);
  return BYTES_PER_ROW + (hasFewMembers(members) ? 0 : BYTES_PER_FIELD + (members.textBytes ?? 0) / members.size);
}

export function fieldsOf(data: Dataset, column: RowColumn, batch: Batch, ending: string): Fields {
  const limbs = batch.partsOf(column);
  if (column.stored === "members") return memberFields(data, column.parts[0], limbs[0], batch, ending);
  const spelled = new SpelledColumn(batch.capacity, batch.capacity, ending);
  const [scale, shift] = column.stored === "numbers" ? [column.scale ?? null, 0] : [0, 1];
  return { spelled, load: () => spellNumbers(limbs, batch.count, scale, shift, spelled) };
}

/** `shift` makes ids count from 1. */
function spellNumbers(
  limbs: Float64Array[],
  rows: number,
  scale: number | null,
  shift: number,
  out: SpelledColumn,
): void {
  const valueAt = numbersAt(limbs, scale);
  const isPlain = scale !== null && scale <= PLAIN_SCALE;
  const [lowest] = limbs;
  out.clear();
  for (let row = 0; row < rows; row++) {
    const units = (limbs.length === 1 ? lowest[row] : unitsAt(limbs, row)) + shift;
    if (isPlain && Math.abs(units) < 2 ** 31) out.sheet.addDecimal(units | 0, scale);
    else out.sheet.addText(csvField(valueAt(row), true));
    out.fieldOfRow[row] = row;
    out.endField();
  }
}

/** Spells out all members once if they are few, and else those of each filling of the batch. NULL's field is the last. */
function memberFields(data: Dataset, name: string, rowIds: Float64Array, batch: Batch, ending: string): Fields {
  const dictionary = data.dictionary(name);
  const { kind } = dictionary;
  const ids = hasFewMembers(data.ids(name)) ? undefined : new Int32Array(batch.capacity);
  const spelled = new SpelledColumn((ids?.length ?? dictionary.size) + 1, batch.capacity, ending);

  async function spell(wanted: Int32Array | undefined): Promise<void> {
    const { sheet } = spelled;
    spelled.clear();
    await dictionary.forEach((member) => {
      if (kind === "text" && isPlainField(member.bytes, member.length)) sheet.addBytes(member.bytes, member.length);
      else sheet.addText(csvField(memberValue(member.text(), kind), kind === "number"));
      spelled.endField();
    }, wanted);
    spelled.endField();
  }

  async function load(): Promise<void> {
    const filled = rowIds.subarray(0, batch.count);
    const wanted = ids && distinctIds(filled, ids);
    if (wanted || spelled.count === 0) await spell(wanted);
    findFields(filled, wanted, spelled);
  }
  return { spelled, load };
}

/** Without `spelledIds`, a member's field is its id. */
function findFields(
  rowIds: Float64Array,
  spelledIds: Int32Array | undefined,
  { fieldOfRow, count }: SpelledColumn,
): void {
  for (let row = 0; row < rowIds.length; row++) {
    const id = rowIds[row];
    if (id >= 0) fieldOfRow[row] = spelledIds ? placeOf(id | 0, spelledIds) : id | 0;
    else fieldOfRow[row] = count - 1;
  }
}

/** `id` is among `ids`, which ascend. */
function placeOf(id: number, ids: Int32Array): number {
  let low = 0;
  for (let rest = ids.length; rest > 1; rest -= rest >> 1) low += (rest >> 1) & ~((id - ids[low + (rest >> 1)]) >> 31);
  return low;
}
