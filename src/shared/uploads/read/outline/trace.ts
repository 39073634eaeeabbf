import type { Cell } from "../grid.ts";
import { LIMITS } from "../limits.ts";
import type { Profile } from "../profile.ts";

/** A row, or past the first rows a run of rows that look alike. */
export interface Entry {
  line: number;
  rows: number;
  /** Its level, and the spaces before its first cell. */
  indent: number;
  /** A bit for each cell that isn't empty. */
  filled: number;
}

/** What the search for subtotals needs of the rows of data, in bounded memory. */
export class Trace {
  readonly entries: Entry[] = [];
  /** The last entry holds rows of any look. */
  isCut = false;
  lastLine = 0;
  /** The last entry is labelled as a total, or has no name. */
  mayEndInTotal = false;
  private rows = 0;
  /** For each column and decimal mark, its sum before each entry. */
  private readonly sums: number[][] = [];

  constructor(private readonly profiles: Profile[]) {}

  /** Call it before the profiles see the row. One that was put off until the end is passed over. */
  see(cells: Cell[], line: number, level = 0): void {
    if (line < this.lastLine) return;
    this.lastLine = line;
    if (this.isCut) return;
    const { entries } = this;
    let filled = 0;
    for (let at = Math.min(cells.length, LIMITS.outlineColumns) - 1; at >= 0; at--) {
      filled = filled * 2 + (cells[at] ? 1 : 0);
    }
    const indent = level + (typeof cells[0] === "string" ? leadingSpaces(cells[0]) : 0);
    const last = entries[entries.length - 1];
    if (++this.rows > LIMITS.outlineRows && last.filled === filled && last.indent === indent) last.rows++;
    else {
      this.isCut = entries.length === 2 * LIMITS.outlineRows;
      entries.push({ line, rows: this.isCut ? 2 : 1, indent, filled });
      this.noteSums(entries.length - 1);
    }
  }

  end(mayEndInTotal: boolean): void {
    this.mayEndInTotal = mayEndInTotal;
    this.noteSums(this.entries.length);
  }

  /** Each column's value for each entry, under each decimal mark that its numbers allow. */
  *columns(): Generator<{ column: number; values: number[] }> {
    for (const [column, { numbers, first }] of this.profiles.slice(0, LIMITS.outlineColumns).entries()) {
      if (numbers < 3) continue;
      const marks = first[","] ? [1] : first["."] || !first.eitherMark ? [0] : [0, 1];
      for (const mark of marks) {
        const sums = this.sums[2 * column + mark];
        yield { column, values: this.entries.map((_, at) => sums[at + 1] - sums[at]) };
      }
    }
  }

  private noteSums(entry: number): void {
    const { profiles, sums } = this;
    for (let column = 0; column < Math.min(profiles.length, LIMITS.outlineColumns); column++) {
      if (sums.length === 2 * column) sums.push(Array(entry).fill(0), Array(entry).fill(0));
      sums[2 * column].push(profiles[column].sum("."));
      sums[2 * column + 1].push(profiles[column].sum(","));
    }
  }
}

function leadingSpaces(text: string): number {
  let count = 0;
  while (text[count] === " " || text[count] === "\u00a0") count++;
  return count === text.length ? 0 : count;
}
