import { bitsIn } from "../../../bits.ts";
import { type Amounts, commonStep, type Group, surprise } from "./amounts.ts";
import type { Entry } from "./trace.ts";

/** For groups that don't account for the table from its first row. */
const ENOUGH_BITS = 12;

export interface Outline {
  groups: Group[];
  /** Nothing but subtotals explains them. */
  isSure: boolean;
}

/** Rows of one rank that stand above deeper rows. */
interface Tier {
  groups: Group[];
  misses: number;
  /** Those that add up several rows. */
  proofs: number;
  bits: number;
}

interface Branch {
  rank: number;
  end: number;
  sum: number;
  step: number;
  rows: number;
}

/** Subtotals that look unlike their members: less indented, or with cells left empty. */
export function outlineByLook(entries: Entry[], column: number, amounts: Amounts): Outline | undefined {
  const tiers = [...tiersOf(entries, column, amounts).values()];
  const sound = tiers.filter(({ groups, misses }) => misses * 3 <= groups.length);
  const total = (key: "misses" | "proofs" | "bits"): number => sound.reduce((sum, tier) => sum + tier[key], 0);
  const groups = sound.flatMap((tier) => tier.groups).sort((one, other) => one.head - other.head);
  if (total("proofs") === 0) return undefined;
  const reach = groups.reduce((end, group) => (group.head <= end ? Math.max(end, group.end) : end), 0);
  const isWhole = reach === entries.length;
  // One row with a name and an empty cell may be data.
  const isNamed = groups.length === 1 && (entries[0].filled & ((1 << column) - 1)) !== 0;
  if (isWhole) return { groups, isSure: total("misses") === 0 && !isNamed };
  return total("proofs") > 1 && total("bits") >= ENOUGH_BITS ? { groups, isSure: false } : undefined;
}

/** From the last row up, so that an inner subtotal is known before the one that holds it. */
function tiersOf(entries: Entry[], column: number, amounts: Amounts): Map<number, Tier> {
  const tiers = new Map<number, Tier>();
  const below: Branch[] = [];
  for (let head = entries.length - 1; head >= 0; head--) {
    const value = amounts.values[head];
    const branch = { rank: rankOf(entries[head], column), end: head + 1, sum: 0, step: 0, rows: 0 };
    while (below.length > 0 && below[below.length - 1].rank > branch.rank) {
      const { end, sum, step, rows } = below.pop() as Branch;
      branch.end = end;
      branch.sum += sum;
      branch.step = commonStep(branch.step, step);
      branch.rows += rows;
    }
    const mayHead = branch.rows > 0 && entries[head].rows === 1;
    const error = value - branch.sum;
    const addsUp = mayHead && Math.abs(error) <= amounts.slack(value, branch.rows);
    if (mayHead) {
      const tier = tiers.get(branch.rank) ?? { groups: [], misses: 0, proofs: 0, bits: 0 };
      tiers.set(branch.rank, tier);
      tier.groups.push({ head, end: branch.end });
      if (!addsUp) tier.misses++;
      else if (branch.rows > 1 && value !== 0) {
        tier.proofs++;
        tier.bits += 2 + surprise(value, branch.step, error);
      }
    }
    if (!addsUp) {
      branch.sum += value;
      branch.step = commonStep(branch.step, value);
      branch.rows += entries[head].rows;
    }
    below.push(branch);
  }
  return tiers;
}

/** A member is indented more than its subtotal, or has a name nearer to the figures, or has more cells. */
function rankOf({ indent, filled }: Entry, column: number): number {
  const lastName = 32 - Math.clz32(filled & ((1 << column) - 1));
  const cells = bitsIn(filled | (1 << column));
  return (indent * 32 + lastName) * 32 + (indent > 0 ? 0 : cells);
}
