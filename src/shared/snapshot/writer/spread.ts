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

  add(values: Float64Array): void {
    let { min, max } = this;
    for (let row = 0; row < values.length; row++) {
      if (values[row] < min) min = values[row];
      if (values[row] > max) max = values[row];
    }
    this.min = min;
    this.max = max;
    for (let row = 0; row < values.length; row += this.step)
      if (!Number.isNaN(values[row])) this.sample.push(values[row]);
  }

  result(): { range: [number, number]; bulk: [number, number] } {
    const range: [number, number] = this.min <= this.max ? [this.min, this.max] : [0, 0];
    const sample = Float64Array.from(this.sample).sort();
    const tail = Math.floor(sample.length * TAIL);
    return { range, bulk: sample.length > 0 ? [sample[tail], sample[sample.length - 1 - tail]] : range };
  }
}
