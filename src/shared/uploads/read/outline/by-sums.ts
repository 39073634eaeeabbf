import { type Amounts, commonStep, type Group, surprise } from "./amounts.ts";

const DEEPEST = 5;
/** In bits: a group of several members, besides its figures; a group of one; a row that is in no group of its level. */
const WORTH = { group: 2, single: -1, stray: -3 };
const HOPELESS = -16;
/** Bounds the search in a column with negative numbers, where no sum is too large to go on. */
const STEPS_PER_ROW = 12;

export interface Reading {
  groups: Group[];
  /** How unlikely it is by chance. */
  bits: number;
  /** The groups of several members. */
  proofs: number;
  strays: number;
}

interface Branch extends Reading {
  end: number;
}

/**
 * Subtotals that look like their members, as in a compact pivot table: the best reading of the first `count` values as
 * groups under their sums. If more rows follow, the last groups may be incomplete.
 */
export function readingBySums(amounts: Amounts, count: number): Reading | undefined {
  const { values, isSigned } = amounts;
  let steps = 0;

  function branchAt(head: number, depth: number): Branch {
    const group = depth > 0 && values[head] !== 0 ? groupAt(head, depth) : undefined;
    if (group) return group;
    const isStray = depth > 0 && values[head] !== 0;
    const branch = depth > 1 ? branchAt(head, depth - 1) : { groups: [], bits: 0, proofs: 0, strays: 0, end: head + 1 };
    if (isStray && branch.strays === 0) add(branch, { groups: [], bits: WORTH.stray, proofs: 0, strays: 1 });
    return branch;
  }

  function groupAt(head: number, depth: number): Branch | undefined {
    const group: Branch = { groups: [], bits: 0, proofs: 0, strays: 0, end: head + 1 };
    const total = values[head];
    let [left, step, members] = [total, 0, 0];
    while (group.end < count && steps-- > 0) {
      const value = values[group.end];
      const slack = amounts.slack(total, members + 1);
      if (!isSigned && value > left + slack) return undefined;
      const member = branchAt(group.end, depth - 1);
      add(group, member);
      group.end = member.end;
      left -= value;
      step = commonStep(step, value);
      if (value !== 0) members++;
      const isCloserNext = group.end < count && Math.abs(left - values[group.end]) < Math.abs(left);
      if (Math.abs(left) > slack || isCloserNext) continue;
      // A running sum is sure to pass the total, and lands on it about once in as many steps as a member has.
      const range = Math.min(Math.abs(value), Math.abs(total) / members) / (isSigned ? members : 1);
      const bits = members > 1 ? WORTH.group + surprise(range, step, left) : WORTH.single;
      add(group, { groups: [{ head, end: group.end }], bits, proofs: members > 1 ? 1 : 0, strays: 0 });
      return group;
    }
    return undefined;
  }

  let best: Reading | undefined;
  for (let depth = 1; depth <= DEEPEST; depth++) {
    steps = 1000 + STEPS_PER_ROW * count;
    const reading: Reading = { groups: [], bits: 0, proofs: 0, strays: 0 };
    for (let at = 0; at < count && reading.bits > HOPELESS; ) {
      const branch = branchAt(at, depth);
      if (branch.strays > 0 && count < values.length && at * 2 > count) break;
      add(reading, branch);
      at = branch.end;
    }
    if (reading.bits > (best?.bits ?? 0)) best = reading;
  }
  return best;
}

/** The first row that heads a group which another follows at once. It is where to start reading rows cut off anywhere. */
export function firstHeadIn(amounts: Amounts): number | undefined {
  const { values, isSigned } = amounts;
  let steps = 10 * STEPS_PER_ROW * values.length;
  function endOf(head: number): number | undefined {
    let left = values[head];
    for (let at = head + 1; at < values.length && (isSigned || left > 0) && steps-- > 0; at++) {
      left -= values[at];
      if (at > head + 1 && Math.abs(left) <= amounts.slack(values[head], at - head)) return at + 1;
    }
    return undefined;
  }
  for (let head = 0; head < values.length && steps > 0; head++) {
    const end = values[head] === 0 ? undefined : endOf(head);
    if (end !== undefined && endOf(end) !== undefined) return head;
  }
  return undefined;
}

function add(reading: Reading, { groups, bits, proofs, strays }: Reading): void {
  for (const group of groups) reading.groups.push(group);
  reading.bits += bits;
  reading.proofs += proofs;
  reading.strays += strays;
}
