import { utf8 } from "../../parquet/page.ts";
import type { Table } from "../../parquet/table.ts";
import { compareMembers, memberText } from "../members.ts";
import { badValue, type IdField, notFinite } from "./fields.ts";
import type { Output, OutputTable } from "./output.ts";
import type { Sizes } from "./sizes.ts";

const encoder = new TextEncoder();

/** What a value costs while it waits to be written, beside its text. */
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
  private readonly table: OutputTable;
  private pending: Uint8Array[] = [];
  private pendingBytes = 0;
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
    this.pending.push(field.kind === "number" ? encoder.encode(member) : bytes.slice());
    this.pendingBytes += member.length + VALUE_OVERHEAD;
    return this.pendingBytes >= this.sizes.dictionaryGroupBytes;
  }

  async flush(): Promise<void> {
    if (this.pending.length > 0) await this.table.append(this.pending);
    this.pending = [];
    this.pendingBytes = 0;
  }

  async finish(): Promise<Table> {
    await this.flush();
    return this.table.finish();
  }
}
