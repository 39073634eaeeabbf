import { FOLDS } from "../summaries.ts";

const SAMPLE_SIZE = 2000;
const TAIL = 0.01;

/** The range of a column's values, and the narrower one in which nearly all of them lie. */
export class Spread {
  private min = Number.POSITIVE_INFINITY;
  private max = Number.NEGATIVE_INFINITY;
  private readonly sample: number[] = [];
  private readonly step: number;

  constructor(rows: number) {
    this.step = Math.ceil(rows / SAMPLE_SIZE);
  }

  /** Returns the range of each page, or null where it has only NULL. */
  add(values: Float64Array, pageRows: number): ([number, number] | null)[] {
    for (let row = 0; row < values.length; row += this.step)
      if (!Number.isNaN(values[row])) this.sample.push(values[row]);
    return Array.from({ length: Math.ceil(values.length / pageRows) }, (_, page) => {
      const [start, end] = [page * pageRows, Math.min(values.length, (page + 1) * pageRows)];
      const [min, max] = [FOLDS.min, FOLDS.max].map((fold) => fold(Number.NaN, values, start, end));
      if (Number.isNaN(min)) return null;
      this.min = Math.min(this.min, min);
      this.max = Math.max(this.max, max);
      return [min, max];
    });
  }

  result(): { range: [number, number]; bulk: [number, number] } {
    const range: [number, number] = this.min <= this.max ? [this.min, this.max] : [0, 0];
    const sample = Float64Array.from(this.sample).sort();
    const tail = Math.floor(sample.length * TAIL);
    return { range, bulk: sample.length > 0 ? [sample[tail], sample[sample.length - 1 - tail]] : range };
  }
}
