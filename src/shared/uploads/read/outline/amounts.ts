/** Values are compared in ten-thousandths. */
const SCALE = 10_000;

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
