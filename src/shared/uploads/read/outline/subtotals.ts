import type { Survey } from "../survey.ts";
import { Amounts, commonStep, type Group, surprise } from "./amounts.ts";
import { type Outline, outlineByLook } from "./by-look.ts";
import { type Reading, readingBySums } from "./by-sums.ts";
import type { Entry } from "./trace.ts";

/** What Excel calls the first column of a compact pivot table. */
const PIVOT_HEADER =
  /^(?:row labels|zeilenbeschriftungen|étiquettes de lignes|etiquetas de fila|etichette di riga|rijlabels|rótulos de linha)$/i;
/** The bits that a refusal needs: for groups that fill the table, for groups among other rows, and for one grand total. */
const ENOUGH_BITS = { whole: 4.5, ragged: 16, grand: 11 };
/** From the least telling. `partial` says that the rows go on past those that were searched. */
const VERDICTS = ["chance", "weak", "likely", "partial", "sure"] as const;
type Verdict = (typeof VERDICTS)[number];

export interface Subtotals {
  /** By each one's line, the line after the members that follow it. */
  ends: Map<number, number>;
  /** Where their members are. */
  side: "below" | "above";
  verdict: Verdict;
}

interface Finding {
  groups: Group[];
  verdict: Verdict;
}

interface Signs {
  isPivot: boolean;
  /** The rows add up to a multiple of their grand total. */
  isOvercounted: boolean;
  isCut: boolean;
}

export function findSubtotals({ trace, header, timesCounted = 0 }: Survey): Subtotals | undefined {
  if (timesCounted === 1) return undefined;
  const { entries, isCut, lastLine, mayEndInTotal } = trace;
  const isPivot = PIVOT_HEADER.test(header.texts.find(Boolean) ?? "");
  const signs = { isPivot, isCut, isOvercounted: timesCounted > 1 };
  const columns = [...trace.columns()];
  function search(order: <Item>(items: Item[]) => Item[]): (Finding & { entries: Entry[] }) | undefined {
    const ordered = order(entries);
    const amounts = columns.map(({ column, values }) => ({ column, amounts: new Amounts(order(values)) }));
    const found = findHeads(ordered, amounts, signs);
    return found && { ...found, entries: ordered };
  }
  const down = search((items) => (mayEndInTotal ? items.slice(0, -1) : items));
  // Subtotals below their groups are the same thing, read from the last row.
  const up = search((items) => items.toReversed());
  const weight = (found?: Finding): number => (found ? VERDICTS.indexOf(found.verdict) : -1);
  if (up && weight(up) > Math.max(weight(down), VERDICTS.indexOf("weak"))) {
    return {
      ends: new Map(up.groups.map(({ head }) => [up.entries[head].line, 0])),
      side: "above",
      verdict: up.verdict,
    };
  }
  if (!down) return undefined;
  const ends = new Map(down.groups.map(({ head, end }) => [entries[head].line, entries[end]?.line ?? lastLine + 1]));
  return { ends, side: "below", verdict: down.verdict };
}

function findHeads(
  entries: Entry[],
  columns: { column: number; amounts: Amounts }[],
  signs: Signs,
): Finding | undefined {
  const run = entries.findIndex(({ rows }) => rows > 1);
  const count = run < 0 ? entries.length : run;
  let byLook: Outline | undefined;
  let bySums: Reading | undefined;
  // Columns in proportion give the same bits, and count once.
  const grandBits = new Set<number>();
  for (const { column, amounts } of columns) {
    const outline = outlineByLook(entries, column, amounts);
    if (outline && outline.groups.length >= (byLook?.groups.length ?? 0) && !byLook?.isSure) byLook = outline;
    const reading = readingBySums(amounts, count);
    if (reading && isTelling(reading, signs) && reading.bits > (bySums?.bits ?? 0)) bySums = reading;
    if (count > 0) grandBits.add(bitsOfGrandTotal(amounts));
  }
  const verdictOf = (isPartial: boolean, isSure: boolean): Verdict =>
    isPartial ? "partial" : isSure ? "sure" : "likely";
  // A nameless grand total may stand above groups that look alike.
  if (byLook && (byLook.groups.length > 1 || !bySums)) {
    return { groups: byLook.groups, verdict: verdictOf(signs.isCut && byLook.groups.length > 1, byLook.isSure) };
  }
  if (bySums) {
    return { groups: bySums.groups, verdict: verdictOf(count < entries.length, signs.isPivot && bySums.strays === 0) };
  }
  const bits = [...grandBits].reduce((sum, each) => sum + each, 0);
  if (bits === 0) return undefined;
  const isLikely = bits >= ENOUGH_BITS.grand || signs.isOvercounted;
  return {
    groups: [{ head: 0, end: entries.length }],
    verdict: isLikely ? "likely" : entries.length > 3 ? "weak" : "chance",
  };
}

/** One sum that comes out right is not enough, unless the grand total says that something is counted twice. */
function isTelling({ bits, proofs, strays }: Reading, { isOvercounted }: Signs): boolean {
  if (strays > 0) return proofs > 1 && strays <= 2 * proofs && bits >= ENOUGH_BITS.ragged;
  return isOvercounted || (proofs > 1 && bits >= ENOUGH_BITS.whole);
}

/** 0 unless the first row is the sum of the rest, which more members make less likely, if none is negative. */
function bitsOfGrandTotal(amounts: Amounts): number {
  const [total, ...rest] = amounts.values;
  const members = rest.filter(Boolean);
  const error = members.reduce((left, value) => left - value, total);
  if (total === 0 || members.length < 2 || Math.abs(error) > amounts.slack(total, members.length)) return 0;
  return surprise(total, members.reduce(commonStep), error) + Math.min(members.length, amounts.isSigned ? 1 : 4);
}
