import type { Survey } from "../survey.ts";
import { Amounts, commonStep, type Group, surprise } from "./amounts.ts";
import { type Outline, outlineByLook } from "./by-look.ts";
import { firstHeadIn, type Reading, readingBySums } from "./by-sums.ts";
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
  /** The first of them, and one of its members. */
  head: Entry;
  member: Entry;
}

interface Column {
  column: number;
  amounts: Amounts;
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
  function search(side: Subtotals["side"], rows: number): Subtotals | undefined {
    // Subtotals below their groups are the same thing, read from the last row.
    const order = <Item>(items: Item[]): Item[] =>
      side === "below" ? items.slice(0, rows) : items.slice(0, rows).reverse();
    const ordered = order(entries);
    const amounts = columns.map(({ column, values }) => ({ column, amounts: new Amounts(order(values)) }));
    const found = findHeads(ordered, amounts, signs);
    if (!found) return undefined;
    const after = (end: number): number => (side === "below" ? (entries[end]?.line ?? lastLine + 1) : 0);
    const ends = new Map(found.groups.map(({ head, end }) => [ordered[head].line, after(end)]));
    const first = found.groups.reduce((one, other) =>
      ordered[other.head].line < ordered[one.head].line ? other : one,
    );
    return { ends, side, verdict: found.verdict, head: ordered[first.head], member: ordered[first.end - 1] };
  }
  /** A long file's last rows aren't kept, so it is read upwards from the last subtotal among its first. */
  function searchStart(): Subtotals | undefined {
    const count = singlesIn(entries);
    if (count === entries.length) return undefined;
    const rows = rowsToLastSubtotal(columns.map(({ values }) => values.slice(0, count)));
    const found = rows > 0 ? search("above", rows) : undefined;
    return found && weightOf(found) > VERDICTS.indexOf("weak") ? { ...found, verdict: "partial" } : undefined;
  }
  const down = search("below", entries.length - (mayEndInTotal ? 1 : 0));
  return [search("above", entries.length), searchStart()].reduce(
    (best, other) => (weightOf(other) > weightOf(best) ? other : best),
    down,
  );
}

/** Going by the column that reads best as groups above their sums. 0 if none does. */
function rowsToLastSubtotal(columns: number[][]): number {
  let best = { rows: 0, bits: ENOUGH_BITS.ragged };
  for (const values of columns) {
    const rows = values.length - (firstHeadIn(new Amounts(values.toReversed())) ?? values.length);
    const reading = readingBySums(new Amounts(values.slice(0, rows).reverse()), rows);
    if (reading && reading.bits > best.bits) best = { rows, bits: reading.bits };
  }
  return best.rows;
}

function weightOf(found: Subtotals | undefined): number {
  return found ? VERDICTS.indexOf(found.verdict) : -1;
}

/** The entries before the first that stands for several rows. */
function singlesIn(entries: Entry[]): number {
  const run = entries.findIndex(({ rows }) => rows > 1);
  return run < 0 ? entries.length : run;
}

function findHeads(entries: Entry[], columns: Column[], signs: Signs): Finding | undefined {
  const count = singlesIn(entries);
  let byLook: Outline | undefined;
  let bySums: Reading | undefined;
  for (const { column, amounts } of columns) {
    const outline = outlineByLook(entries, column, amounts);
    if (outline && outline.groups.length >= (byLook?.groups.length ?? 0) && !byLook?.isSure) byLook = outline;
    const reading = amounts.isSeries ? undefined : readingBySums(amounts, count);
    if (!reading) continue;
    reading.bits -= bitsOfChoice(reading.groups, columns);
    if (isTelling(reading, signs) && (!bySums || reading.bits > bySums.bits)) bySums = reading;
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
  return count > 0 ? findGrandTotal(entries.length, columns, signs) : undefined;
}

function findGrandTotal(rows: number, columns: Column[], { isOvercounted }: Signs): Finding | undefined {
  const groups = [{ head: 0, end: rows }];
  const adding = columns.map(({ amounts }) => amounts).filter((each) => !each.isSeries && bitsOfGrandTotal(each) > 0);
  if (adding.length === 0) return undefined;
  // Columns in proportion give the same bits, and count once.
  const each = new Set(adding.filter((amounts) => !amounts.isHalf(0)).map(bitsOfGrandTotal));
  const bits = [...each].reduce((sum, more) => sum + more, 0) - bitsOfChoice(groups, columns);
  if (bits >= ENOUGH_BITS.grand || isOvercounted) return { groups, verdict: "likely" };
  // Any three rows that are numbered 1, 2, 3 add up, and so does one of many columns of small counts.
  const isTrivial = adding.every(
    (amounts) => amounts.isOneDigit(0) && (bits < 2 || amounts.values.filter(Boolean).length <= 3),
  );
  return { groups, verdict: isTrivial ? "chance" : "weak" };
}

/** The more columns there are in which the groups don't add up, the less it says that they do in one. */
function bitsOfChoice(groups: Group[], columns: Column[]): number {
  const heads = new Set(groups.map(({ head }) => head));
  const sample = groups.slice(0, 5);
  const failing = new Set(columns.map(({ column }) => column));
  for (const { column, amounts } of columns) {
    if (sample.every((group) => amounts.addsUp(group, heads))) failing.delete(column);
  }
  return Math.log2(1 + failing.size);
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
