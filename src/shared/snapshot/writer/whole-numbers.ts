import { bitsIn } from "../../bits.ts";
import { free } from "../../free.ts";
import { DOUBLE_DIGITS, ZERO } from "./number-text.ts";

const PAGE_BITS = 16;
const PAGE_VALUES = 1 << PAGE_BITS;
const PAGE_WORDS = PAGE_VALUES / 32;
const PAGE_BYTES = PAGE_VALUES / 8;
/** A place has to fit in 31 bits. */
const MAX_PAGES = 1 << (31 - PAGE_BITS);

/**
 * Numbers whole numbers that lie close together, as most keys do, with a bit for each where an Interner takes twenty
 * bytes. A value has a place from the start, and an id, which is its place's rank, once all values are in.
 */
export class WholeNumbers {
  /** By the values' high part, the page's index. */
  private readonly indexes = new Map<number, number>();
  private readonly pages: Int32Array[] = [];
  private readonly maxPages: number;
  /** For each word of each page, the values before it. */
  private before = new Int32Array(0);

  constructor(maxBytes: number) {
    this.maxPages = Math.min(MAX_PAGES, Math.floor(maxBytes / PAGE_BYTES));
  }

  get bytes(): number {
    return this.pages.length * PAGE_BYTES;
  }

  /** The value's place, or -1 if it is not digits alone or there is no room. A value always gets the same answer. */
  add(bytes: Uint8Array, start: number, end: number): number {
    if (end - start > DOUBLE_DIGITS) return -1;
    let value = 0;
    for (let at = start; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit < 0 || digit > 9) return -1;
      value = value * 10 + digit;
    }
    const high = Math.floor(value / PAGE_VALUES);
    const index = this.indexes.get(high) ?? this.addPage(high);
    if (index < 0) return -1;
    const low = (value - high * PAGE_VALUES) | 0;
    this.pages[index][low >> 5] |= 1 << low;
    return (index << PAGE_BITS) | low;
  }

  /** Gives the values ids in ascending order, which keeps neighbours' ids close. Returns how many there are. */
  finish(): number {
    this.before = new Int32Array(this.pages.length * PAGE_WORDS);
    let count = 0;
    for (const [, index] of [...this.indexes].sort(([left], [right]) => left - right)) {
      for (let word = 0; word < PAGE_WORDS; word++) {
        this.before[index * PAGE_WORDS + word] = count;
        count += bitsIn(this.pages[index][word]);
      }
    }
    return count;
  }

  idAt(place: number): number {
    const word = this.pages[place >> PAGE_BITS][(place >> 5) & (PAGE_WORDS - 1)];
    return this.before[place >> 5] + bitsIn(word & ~(-1 << place));
  }

  dispose(): void {
    free(this.before, ...this.pages);
  }

  private addPage(high: number): number {
    if (this.pages.length >= this.maxPages) return -1;
    this.indexes.set(high, this.pages.length);
    return this.pages.push(new Int32Array(PAGE_WORDS)) - 1;
  }
}
