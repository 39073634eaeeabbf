import { numberText } from "../copy-text.ts";
import type { Cell } from "../grid.ts";
import { LIMITS, megabytes } from "../limits.ts";
import { unreadable } from "../messages.ts";
import { PackedTexts } from "../packed-texts.ts";

/** The bytes that the lists of one file hold between them. */
export interface Held {
  bytes: number;
}

/** A column that is kept in memory until the rest of its rows have been read. */
export class HeldCells {
  private readonly texts = new PackedTexts(0);

  constructor(private readonly held: Held) {}

  get length(): number {
    return this.texts.length;
  }

  push(cell: Cell): void {
    const { texts, held } = this;
    held.bytes -= texts.bytes;
    texts.push(cell === undefined ? "" : typeof cell === "string" ? `"${cell}` : cell.number);
    held.bytes += texts.bytes;
    if (held.bytes > LIMITS.jsonHeldBytes) {
      throw unreadable(
        `The JSON is saved column by column, and its values pass the limit of ${megabytes(LIMITS.jsonHeldBytes)} for that. ` +
          'Save it as records, which in pandas is orient="records", or as Parquet.',
      );
    }
  }

  get(at: number): Cell {
    const text = this.texts.get(at);
    return !text ? undefined : text[0] === '"' ? text.slice(1) : { number: text };
  }
}

/** The labels of the rows. 0, 1, 2 and so on say nothing, and take no room. */
export class RowIndex {
  length = 0;
  labels: HeldCells | undefined;

  constructor(private readonly held: Held) {}

  push(label: string): void {
    if (!this.labels && label !== numberText(this.length)) {
      this.labels = new HeldCells(this.held);
      for (let at = 0; at < this.length; at++) this.labels.push(numberText(at));
    }
    this.labels?.push(label);
    this.length++;
  }

  has(label: string, at: number): boolean {
    return at < this.length && label === (this.labels ? this.labels.get(at) : numberText(at));
  }
}
