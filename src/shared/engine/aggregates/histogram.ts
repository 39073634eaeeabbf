/** Both ends included. */
export type Interval = [least: number, greatest: number];

/** Counts for the values below and above the buckets. */
export const OUTER_BUCKETS = 2;

function below(value: number): number {
  if (value === 0) return -Number.MIN_VALUE;
  const double = Float64Array.of(value);
  new BigInt64Array(double.buffer)[0] += value > 0 ? -1n : 1n;
  return double[0];
}

/**
 * Counts values in buckets whose width is a power of two and whose edges are multiples of it. Division by such a
 * width is exact, so a value is counted in a bucket exactly when it lies between that bucket's edges.
 */
export class Histogram {
  private readonly width: number;
  /** Which multiple of the width the bucket at index 0 starts at. That bucket takes all lesser values too. */
  private readonly origin: number;

  /** `counts` has at least four places beside the outer buckets, or one for each integer of `span`. */
  constructor(
    readonly counts: Int32Array,
    [least, greatest]: Interval,
    private readonly integers: boolean,
  ) {
    const buckets = counts.length - OUTER_BUCKETS;
    // Finer than the doubles themselves, the edges would no longer be exact.
    const finest = Math.max(-least, greatest) / 2 ** 52;
    let width = 2 ** Math.floor(Math.log2(Math.max(finest, greatest / buckets - least / buckets, Number.MIN_VALUE)));
    if (integers) width = Math.max(1, width);
    while (multiple(greatest, width) - multiple(least, width) >= buckets) width *= 2;
    this.width = width;
    this.origin = multiple(least, width) - 1;
  }

  add(values: Float64Array, start: number, end: number): void {
    const { counts, width, origin } = this;
    const last = counts.length - 1;
    const { integers } = this;
    const first = origin * width;
    const inverse = 1 / width;
    for (let row = start; row < end; row++) {
      // Integers subtract exactly, which saves a division and a floor.
      const bucket = integers ? (values[row] - first) * inverse : multiple(values[row], width) - origin;
      if (bucket >= 1 && bucket < last) counts[bucket | 0]++;
      else if (bucket < 1) counts[0]++;
      else if (bucket >= last) counts[last]++;
    }
  }

  /** The values that a bucket counts. */
  interval(bucket: number): Interval {
    const least = bucket === 0 ? Number.NEGATIVE_INFINITY : (this.origin + bucket) * this.width;
    if (bucket === this.counts.length - 1) return [least, Number.POSITIVE_INFINITY];
    const end = (this.origin + bucket + 1) * this.width;
    return [least, this.integers ? end - 1 : below(end)];
  }
}

function multiple(value: number, width: number): number {
  const whole = Math.floor(value / width);
  // A tiny negative quotient rounds to zero.
  return whole === 0 && value < 0 ? -1 : whole;
}
