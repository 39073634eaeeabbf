import { ByteWriter } from "hyparquet-writer";
import { compareMembers, memberText } from "../../model/members.ts";
import { utf8 } from "../../parquet/page.ts";
import type { Table } from "../../parquet/table.ts";
import { badValue, type IdField, notFinite } from "./fields.ts";
import type { Output, OutputTable } from "./output.ts";
import type { Sizes } from "./sizes.ts";

const encoder = new TextEncoder();

/** Counted for each value beside its text, so that a group of short ones stays quick to search. */
const VALUE_OVERHEAD = 32;

/** The source's text for a value, as the dictionary spells it. */
export function readMember(field: IdField, bytes: Uint8Array): string {
  const text = utf8.decode(bytes);
  const member = memberText(field.type === "double" ? Number(text) : text, field.kind);
  if (member !== undefined) return member;
  throw field.kind === "number"
    ? notFinite(field, text)
    : badValue(field, text, "which is not a day from year 1 to 9999 written YYYY-MM-DD. Convert it in the SQL.");
}

/** Streams a field's members, ascending, into a Parquet file. A member's id is its row number. */
export class DictionaryWriter {
  size = 0;
  textBytes = 0;
  private readonly table: OutputTable;
  /** One buffer and not an array for each member: those would outlive a collection, and pile up as old garbage. */
  private readonly pending = new ByteWriter();
  private readonly ends = [0];
  private last: string | undefined;

  constructor(
    private readonly field: IdField,
    file: string,
    output: Output,
    private readonly sizes: Sizes,
  ) {
    this.table = output.table(file, [{ name: field.name, type: "text", optional: false }], sizes.dictionaryPageRows);
  }

  /** Returns whether `flush` is due. */
  add(bytes: Uint8Array): boolean {
    const { field, last } = this;
    const member = readMember(field, bytes);
    // Filters find members by bisection, so one out of order would be a wrong figure.
    if (last !== undefined && compareMembers(last, member, field.kind) >= 0) {
      throw badValue(field, member, "which the source sorted out of code point order. Its encoding must be UTF-8.");
    }
    this.last = member;
    this.size++;
    const isRespelled = field.type === "double" || (field.kind === "number" && member.length !== bytes.length);
    this.pending.appendBytes(isRespelled ? encoder.encode(member) : bytes);
    this.ends.push(this.pending.index);
    return this.pending.index + VALUE_OVERHEAD * this.ends.length >= this.sizes.dictionaryGroupBytes;
  }

  async flush(): Promise<void> {
    const { ends } = this;
    const bytes = this.pending.getBytes();
    const subarray = (from: number, to: number): Uint8Array[] =>
      Array.from({ length: to - from }, (_, at) => bytes.subarray(ends[from + at], ends[from + at + 1]));
    if (ends.length > 1) await this.table.append({ length: ends.length - 1, subarray });
    this.textBytes += this.pending.index;
    ends.length = 1;
    this.pending.index = 0;
  }

  async finish(): Promise<Table> {
    await this.flush();
    return this.table.finish();
  }
}
