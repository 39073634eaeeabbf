import type { Problem } from "../../../problems.ts";
import { inFigures } from "../../../words.ts";
import { type Batch, type Cell, type Grid, headOf, textOf } from "../grid.ts";
import { type Header, shown } from "../header.ts";
import { LIMITS } from "../limits.ts";
import { othersToo, problem, unreadable } from "../messages.ts";
import { kindOf } from "../profile.ts";
import { hasTotalLabel, labelOf } from "../totals.ts";
import type { UploadOptions } from "../types.ts";
import { Amounts, commonStep, surprise } from "./amounts.ts";
import { type Outline, outlineByLook } from "./by-look.ts";
import { type Reading, readingBySums } from "./by-sums.ts";
import type { Trace } from "./trace.ts";

/** What Excel calls the first column of a compact pivot table. */
const PIVOT_HEADER =
  /^(?:row labels|zeilenbeschriftungen|étiquettes de lignes|etiquetas de fila|etichette di riga|rijlabels|rótulos de linha)$/i;
/** The bits that a refusal needs: for groups that fill the table, for groups among other rows, and for one grand total. */
const ENOUGH_BITS = { whole: 4.5, ragged: 16, grand: 11 };

interface Finding extends Outline {
  /** The rows go on past those that were searched. */
  isPartial?: boolean;
  /** Chance explains it well enough. */
  isWeak?: boolean;
}

/**
 * Looks for totals that stand above the rows that they add up. Returns the grid without them, or nothing if the grid
 * stands as it is. Rows that look like the others are left out only on the sender's word.
 */
export async function withoutLeadingTotals(
  grid: Grid,
  { header, trace }: { header: Header; trace: Trace },
  { totals }: UploadOptions,
  warnings: Problem[],
): Promise<Grid | undefined> {
  const outline = totals === "keep" ? undefined : findOutline(trace, header);
  if (!outline) return undefined;
  const { entries, isCut } = trace;
  const ends = new Map(
    outline.groups.map(({ head, end }) => [entries[head].line, entries[end]?.line ?? trace.lastLine + 1]),
  );
  const line = [...ends.keys()].reduce((least, each) => Math.min(least, each));
  const [first] = await headOf(grid, 1, line);
  const isLabelled = ends.size === 1 && labelOf(first.cells) !== undefined;
  const finding = `${shown(first)} (${grid.unit} ${line}) is the sum of rows below it`;
  const others = othersToo(ends.size);
  if (outline.isWeak && !isLabelled && totals !== "drop") {
    if (entries.length > 3) warnings.push(problem(`${finding}, but is kept. Pass totals=drop if it is a total.`, line));
    return undefined;
  }
  if (outline.isPartial || (isCut && ends.size > 1)) {
    throw unreadable(
      `${finding}.${others} The file is too long to find all such subtotals, past ${inFigures(LIMITS.outlineRows)} rows. ` +
        "Upload the data alone, or pass totals=keep if they are data.",
      line,
    );
  }
  if (!outline.isSure && !isLabelled && totals !== "drop") {
    throw unreadable(
      `${finding}.${others} Pass totals=drop if such rows are totals, which a sum would count twice, or totals=keep if they are data.`,
      line,
    );
  }
  warnings.push(problem(`${finding}, and is left out.${others}`, line));
  return { ...grid, batches: () => withoutHeads(grid.batches(), ends) };
}

function findOutline(trace: Trace, header: Header): Finding | undefined {
  const { entries } = trace;
  const count = Math.min(entries.length, LIMITS.outlineRows - 1);
  let byLook: Outline | undefined;
  let bySums: Reading | undefined;
  // Columns in proportion give the same bits, and count once.
  const grandBits = new Set<number>();
  for (const { column, values } of trace.columns()) {
    const amounts = new Amounts(values);
    const outline = outlineByLook(entries, column, amounts);
    if (outline && outline.groups.length >= (byLook?.groups.length ?? 0) && !byLook?.isSure) byLook = outline;
    const reading = readingBySums(amounts, count);
    if (reading && isTelling(reading) && reading.bits > (bySums?.bits ?? 0)) bySums = reading;
    grandBits.add(bitsOfGrandTotal(amounts));
  }
  // A nameless grand total may stand above groups that look alike.
  if (byLook && (byLook.groups.length > 1 || !bySums)) return byLook;
  const isPivot = PIVOT_HEADER.test(header.texts.find(Boolean) ?? "");
  if (bySums) return { groups: bySums.groups, isSure: isPivot && !bySums.strays, isPartial: count < entries.length };
  const bits = [...grandBits].reduce((sum, each) => sum + each, 0);
  if (bits === 0) return undefined;
  return { groups: [{ head: 0, end: entries.length }], isSure: false, isWeak: bits < ENOUGH_BITS.grand && !isPivot };
}

/** One sum that comes out right is never enough. */
function isTelling({ bits, proofs, strays }: Reading): boolean {
  return proofs > 1 && strays <= 2 * proofs && bits >= (strays > 0 ? ENOUGH_BITS.ragged : ENOUGH_BITS.whole);
}

/** 0 unless the first row is the sum of all the others. That is less likely by chance with more members, unless some are negative. */
function bitsOfGrandTotal(amounts: Amounts): number {
  const [total, ...rest] = amounts.values;
  const members = rest.filter(Boolean);
  const error = members.reduce((left, value) => left - value, total);
  if (total === 0 || members.length < 2 || Math.abs(error) > amounts.slack(total, members.length)) return 0;
  return surprise(total, members.reduce(commonStep), error) + Math.min(members.length, amounts.isSigned ? 1 : 4);
}

/** A group's name, which may stand on its subtotal alone, goes to the members that leave that cell empty. */
async function* withoutHeads(batches: AsyncIterable<Batch>, ends: Map<number, number>): AsyncIterable<Batch> {
  const open: { names: Cell[]; end: number }[] = [];
  for await (const batch of batches) {
    for (const [at, cells] of batch.rows.entries()) {
      const line = batch.lines[at];
      while (open.length > 0 && open[open.length - 1].end <= line) open.pop();
      const end = ends.get(line);
      const names = open.at(-1)?.names ?? [];
      // An empty row or a note has no figures.
      const isMember = cells.some((cell, column) => column >= names.length && textOf(cell));
      if (isMember) for (const [column, name] of names.entries()) if (!textOf(cells[column])) cells[column] = name;
      if (end === undefined) continue;
      const figures = cells.findIndex((cell, column) => column > 0 && kindOf(cell) === "number");
      open.push({ names: namesIn(cells.slice(0, Math.max(figures, 0))), end });
      batch.rows[at] = [];
    }
    yield batch;
  }
}

function namesIn(cells: Cell[]): Cell[] {
  return cells.map((cell) => (hasTotalLabel(textOf(cell)) ? undefined : cell));
}
