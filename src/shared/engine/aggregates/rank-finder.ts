const MOST_BUCKETS = 2048;
const VALUES_PER_BUCKET = 4;
/** Up to this many values, quickselect is as fast. */
const FEW_VALUES = 96;
/** Values that this many rounds haven't spread out are left to quickselect, whose time no distribution spoils. */
const MOST_ROUNDS = 3;

/**
 * Finds the values of some ranks in a list, which it reorders. Quickselect mispredicts every other comparison, so a
 * long list is first counted into buckets, and only the bucket that holds a rank is searched.
 */
export class RankFinder {
  private readonly counts = new Int32Array(MOST_BUCKETS + 1);

  /** `ranks` ascend from 0, and no value is NaN. */
  find(values: Float64Array, ranks: number[], round: number = 0): number[] {
    if (values.length <= FEW_VALUES || round === MOST_ROUNDS) return selectEach(values, ranks);
    const [least, greatest] = rangeOf(values);
    if (least === greatest) return ranks.map(() => least);
    const buckets = Math.min(MOST_BUCKETS, Math.floor(values.length / VALUES_PER_BUCKET));
    const scale = buckets / (greatest - least);
    if (scale === 0 || scale === Number.POSITIVE_INFINITY) return selectEach(values, ranks);

    // Rounding keeps order, so no value lies in an earlier bucket than a lesser one does.
    const counts = this.counts.fill(0, 0, buckets + 1);
    countInto(counts, values, least, scale);
    const wanted = new Map<number, number[]>();
    let [bucket, before] = [0, 0];
    for (const rank of ranks) {
      while (before + counts[bucket] <= rank) before += counts[bucket++];
      wanted.set(bucket, [...(wanted.get(bucket) ?? []), rank - before]);
    }
    const found: number[] = [];
    for (const [each, within] of wanted) {
      const count = moveToFront(values, least, scale, each);
      found.push(...this.find(values.subarray(0, count), within, round + 1));
    }
    return found;
  }
}

function rangeOf(values: Float64Array): [number, number] {
  let least = values[0];
  let greatest = least;
  for (let at = 1; at < values.length; at++) {
    if (values[at] < least) least = values[at];
    if (values[at] > greatest) greatest = values[at];
  }
  return [least, greatest];
}

function countInto(counts: Int32Array, values: Float64Array, least: number, scale: number): void {
  for (let at = 0; at < values.length; at++) counts[((values[at] - least) * scale) | 0]++;
}

/** Returns how many values the bucket has. */
function moveToFront(values: Float64Array, least: number, scale: number, bucket: number): number {
  let front = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if ((((value - least) * scale) | 0) === bucket) {
      values[at] = values[front];
      values[front++] = value;
    }
  }
  return front;
}

function selectEach(values: Float64Array, ranks: number[]): number[] {
  return ranks.map((rank, index) => {
    quickselect(values, rank, ranks[index - 1] ?? 0);
    return values[rank];
  });
}

/** Moves the value of rank `rank` to that place, with none greater before it. Those before `from` are in place already. */
function quickselect(values: Float64Array, rank: number, from: number): void {
  let low = from;
  let high = values.length - 1;
  while (low < high) {
    const pivot = values[low + Math.floor(Math.random() * (high - low + 1))];
    let left = low;
    let right = high;
    while (left <= right) {
      while (values[left] < pivot) left++;
      while (values[right] > pivot) right--;
      if (left > right) break;
      const swapped = values[left];
      values[left++] = values[right];
      values[right--] = swapped;
    }
    if (rank <= right) high = right;
    else if (rank >= left) low = left;
    else return;
  }
}
