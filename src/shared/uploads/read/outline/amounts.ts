/** Values are compared in ten-thousandths. */
const SCALE = 10_000;
const SERIES_ROWS = 5;

/** A row that adds up the entries after it, up to `end`. */
export interface Group {
  head: number;
  end: number;
}

/** One column's values, as whole numbers. */
export class Amounts {
  readonly values: number[];
  readonly isSigned: boolean;
  /** The last place that the column shows, as in 0.01. */
  private readonly place: number;

  constructor(values: number[]) {
    this.values = values.map((value) => Math.round(value * SCALE));
    this.isSigned = values.some((value) => value < 0);
    let place = SCALE;
    for (const value of this.values) while (place > 1 && value % place !== 0) place /= 10;
    this.place = place;
  }

  /** A spreadsheet adds before it rounds, so a total may be off by half a place for each member. */
  slack(total: number, members: number): number {
    return Math.min((this.place * (members + 1)) / 2, Math.abs(total) * 1e-3);
  }

  /** From its first row it halves, or runs down as Fibonacci's numbers do, so any row is the sum of some after it. */
  get isSeries(): boolean {
    const start = this.values.slice(0, SERIES_ROWS + 2);
    const follows = (rule: (at: number) => number): boolean =>
      start.slice(0, -2).every((value, at) => value !== 0 && Math.abs(value - rule(at)) <= this.slack(value, 2));
    return (
      start.length > SERIES_ROWS &&
      (follows((at) => 2 * start[at + 1]) || follows((at) => start[at + 1] + start[at + 2]))
    );
  }

  /** It is half of 100 or of 1, as a share may be that equals all the other shares. */
  isHalf(at: number): boolean {
    return [50 * SCALE, SCALE / 2].includes(this.values[at]);
  }

  isOneDigit(at: number): boolean {
    return Math.abs(this.values[at]) < 10 * this.place && this.place === SCALE;
  }

  /** Whether a group's head is the sum of those of its rows that head no other. */
  addsUp({ head, end }: Group, heads: Set<number>): boolean {
    let left = this.values[head];
    for (let at = head + 1; at < end; at++) if (!heads.has(at)) left -= this.values[at];
    return Math.abs(left) <= this.slack(this.values[head], end - head - 1);
  }
}

/** The greatest common divisor. */
export function commonStep(one: number, other: number): number {
  let [step, rest] = [Math.abs(one), Math.abs(other)];
  while (rest > 0) [step, rest] = [rest, step % rest];
  return step;
}

/** The bits of surprise in hitting a sum within `range`, when members are multiples of `step`. 300 = 100 + 200 has few. */
export function surprise(range: number, step: number, error: number): number {
  return Math.max(0, Math.log2(Math.abs(range) / (step + 2 * Math.abs(error)))) || 0;
}
