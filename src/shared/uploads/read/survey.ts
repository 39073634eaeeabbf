import { type Cell, filledTexts, firstFilled, type Grid, type Row, textOf } from "./grid.ts";
import { type Header, hasLabelOverValue, shown } from "./header.ts";
import { LIMITS } from "./limits.ts";
import { tooManyColumns, unreadable } from "./messages.ts";
import { isNewTitle, mayHeadTable } from "./next-table.ts";
import { mayBeNote, startsNotes } from "./notes.ts";
import { Trace } from "./outline/trace.ts";
import { Profile } from "./profile.ts";
import { RowReport, type Sort } from "./row-report.ts";
import {
  countKind,
  countMatchingSums,
  figuresOf,
  isBalanceLabel,
  isHollow,
  isOnlyTotalLabel,
  isSummaryLabel,
  isSureTotalLabel,
  labelOf,
  type Sums,
  sumsOf,
  totalLabel,
} from "./totals.ts";
import type { UploadOptions } from "./types.ts";

const HELD_ROWS = 30;
/** An outer subtotal adds up the rows since one of so many earlier ones. */
const MARKS_KEPT = 50;

interface HeldRow extends Row {
  afterGap: boolean;
}

/** The first read of a grid: it profiles the rows that are data, and sets the others aside. */
export class Survey {
  readonly profiles: Profile[];
  readonly trace: Trace;
  readonly report = new RowReport();
  rows = 0;
  /** Where the next table starts. */
  endLine = Number.POSITIVE_INFINITY;
  /** While this is set, it gathers the rows that are data. */
  accepted: Row[] | undefined;
  private readonly width: number;
  private readonly margin: number;
  private readonly firstName: string | undefined;
  /** Rows that are totals or notes if no data follows them. */
  private held: HeldRow[] = [];
  private topTotal: Row | undefined;
  /** The sums after the latest subtotals. */
  private readonly marks: { sums: Sums; rows: number }[] = [];
  /** The last few since a row of data. */
  private closingTotals: Row[] = [];
  private readonly balances: Row[] = [];
  /** The header of another table, if values follow it. */
  private mayHead: HeldRow | undefined;
  private doubtfulTotal: Row | undefined;
  private above: Cell[] = [];
  private gaps = 0;
  private lastLine: number;

  constructor(
    private readonly grid: Grid,
    readonly header: Header,
    private readonly options: UploadOptions,
  ) {
    this.width = header.texts.findLastIndex(Boolean) + 1;
    if (this.width > LIMITS.columns) throw tooManyColumns();
    this.profiles = Array.from({ length: this.width }, () => new Profile());
    this.trace = new Trace(this.profiles);
    this.margin = Math.max(0, header.texts.findIndex(Boolean));
    this.firstName = header.texts.find(Boolean);
    this.lastLine = header.lastLine;
  }

  /** Pauses after each batch. */
  async *read(): AsyncGenerator<void> {
    const { header, grid } = this;
    for await (const { rows, lines, sums, levels } of grid.batches()) {
      for (let at = 0; at < rows.length && lines[at] < this.endLine; at++) {
        if (grid.keys) this.accept(rows[at], lines[at]);
        else if (lines[at] > header.lastLine)
          this.sort(rows[at], lines[at], sums?.has(lines[at]), levels?.get(lines[at]));
      }
      yield;
    }
    if (this.mayHead) this.hold(this.mayHead);
    this.settleEnd();
  }

  /** Asked last, since another fault of the layout may be why a total doesn't add up. */
  requireSettledTotals(): void {
    const doubt = this.doubtfulTotal;
    if (doubt && !this.options.totals) {
      throw unreadable(
        `${shown(doubt)} (${this.grid.unit} ${doubt.line}) is labelled as a total, but isn't the sum of the other rows. ` +
          "Pass totals=drop if it is a total, or totals=keep if it is data.",
        doubt.line,
      );
    }
  }

  /** How many times the data holds the total that follows it: once, and once more for each level of subtotals. */
  get timesCounted(): number | undefined {
    const { profiles, closingTotals } = this;
    return [1, 2, 3, 4, 5].find((times) => {
      const surplus = sumsOf(profiles, 1 - 1 / times);
      return closingTotals.some(({ cells }) => countMatchingSums(figuresOf(cells), profiles, surplus) > 0);
    });
  }

  private sort(cells: Cell[], line: number, isSum = false, level = 0): void {
    const start = firstFilled(cells);
    if (start < 0 || (this.mayHead && this.endsAt(this.mayHead, { cells, line }))) return;
    const afterGap = line > this.lastLine + 1;
    const followsLeftOut = this.lastLine === this.report.lastLeftOut;
    this.lastLine = line;
    if (afterGap) this.gaps++;
    const label = textOf(cells[start]);
    const total = totalLabel(cells, label);
    const row = { cells, line, level, afterGap };
    const isSparse = start > this.margin || (this.width > start + 1 && (!cells[start + 1] || label.endsWith(":")));
    if (label === this.firstName && this.repeatsHeader(cells)) this.sortHeader(row);
    else if (!total && this.isSetApart(row, followsLeftOut) && mayHeadTable(row, this.profiles)) this.mayHead = row;
    else if (isSum) this.leaveOutTotal(row);
    else if (total) this.sortTotal(row, total);
    else if (followsLeftOut && isSummaryLabel(label)) this.leaveOut("total", row);
    else if (isBalanceLabel(label) && this.balances.length < HELD_ROWS) this.balances.push(row);
    else if (start > this.margin && this.isUnlabelledSubtotal(row)) this.leaveOutTotal(row);
    else if (isSparse) this.hold(row);
    else {
      if (this.held.length > 0) this.release();
      this.acceptInOrder(row);
    }
  }

  /** Gaps say nothing in a file that has one after every row. */
  private isSetApart({ afterGap }: HeldRow, followsLeftOut: boolean): boolean {
    const { held } = this;
    if (!afterGap && !followsLeftOut && !(held.length > 0 && held.slice(-2).some((row) => row.afterGap))) return false;
    return this.gaps <= this.rows + held.length;
  }

  private endsAt(head: HeldRow, below: Row): boolean {
    this.mayHead = undefined;
    const ends = hasLabelOverValue(head, below);
    if (ends) this.endAt(head);
    else this.hold(head);
    return ends;
  }

  private endAt(head: Row): void {
    const { unit } = this.grid;
    if (this.options.header_row === undefined) {
      throw unreadable(
        `Another table starts at ${unit} ${head.line}: ${shown(head)}. ` +
          `Pass header_row=${this.header.line} for the first, or header_row=${head.line} for this one.`,
        head.line,
      );
    }
    this.leaveOutTitles();
    this.report.note("table", head);
    this.endLine = head.line;
  }

  private sortHeader(row: Row): void {
    const title = this.held.at(-1);
    if (title?.afterGap && isNewTitle(title, this.header)) this.endAt(row);
    else {
      this.leaveOutTitles();
      this.leaveOut("header", row);
    }
  }

  /** The lone texts between a gap and a header. */
  private leaveOutTitles(): void {
    const lone = this.held.findLastIndex((row) => !mayBeNote(row, this.width)) + 1;
    const start = this.held.findIndex((row, at) => at >= lone && row.afterGap);
    if (start >= 0) for (const row of this.held.splice(start)) this.leaveOut("note", row);
  }

  /** Small numbers match by chance too often, unless subtotals have come before. */
  private isUnlabelledSubtotal({ cells }: Row): boolean {
    if (!isHollow(cells, this.profiles, this.rows) || this.held.length > 0) return false;
    const texts = filledTexts(cells);
    const { sums, rows } = this.marks.at(-1) ?? { sums: [], rows: 0 };
    const isExpected = this.marks.length > 0 && this.rows > rows;
    if (!isExpected && (this.rows - rows < 2 || texts.join("").length < 3)) return false;
    return countMatchingSums(cells, this.profiles, sums, true) === texts.length;
  }

  private repeatsHeader(cells: Cell[]): boolean {
    return this.width > 1 && this.header.texts.every((text, at) => text === textOf(cells[at]));
  }

  private sortTotal(row: HeldRow, label: string): void {
    const isFirst = this.rows === 0 && this.held.length === 0 && !this.topTotal;
    if (isFirst && isOnlyTotalLabel(label) && filledTexts(row.cells)[0] === label) {
      this.topTotal = row;
      return;
    }
    this.release();
    const hollow = isHollow(row.cells, this.profiles, this.rows);
    const isBare = hollow || countKind(row.cells, "text", "date") === 1;
    // After an order's number, "Subtotal" is a kind of line, as "Tax" is.
    const isSure = (hollow || filledTexts(row.cells)[0] === label) && isSureTotalLabel(label, this.above);
    if (isBare && (isSure || this.addsUp(row))) this.leaveOutTotal(row);
    else this.hold(row);
  }

  private leaveOutTotal(row: Row): void {
    this.release();
    this.leaveOut("total", row);
    if (this.marks.push({ sums: sumsOf(this.profiles), rows: this.rows }) > MARKS_KEPT) this.marks.shift();
  }

  private addsUp({ cells }: Row, isLast = false): boolean {
    const { profiles, marks, rows } = this;
    // One row equals the next too often by chance.
    const fewest = isLast || isHollow(cells, profiles, this.rows) || this.report.has("total") ? 1 : 2;
    const needed = isOnlyTotalLabel(labelOf(cells) ?? "") ? 1 : countKind(cells, "number") / 2;
    const matches = (since?: Sums): boolean =>
      countMatchingSums(figuresOf(cells), profiles, since) >= Math.max(needed, 1);
    return (rows >= fewest && matches()) || marks.some((mark) => rows - mark.rows >= fewest && matches(mark.sums));
  }

  private hold(row: HeldRow): void {
    if (this.held.push(row) > HELD_ROWS) this.keep(this.held.shift() as Row);
  }

  private release(): void {
    for (const row of this.held) this.keep(row);
    this.held = [];
  }

  private keep(row: Row, isLast = false): void {
    const { cells } = row;
    if (!isOnlyTotalLabel(labelOf(cells) ?? "")) this.acceptInOrder(row);
    else if (this.options.totals === "drop") this.leaveOut("total", row);
    else {
      const closes = isLast && this.rows > 0 && isOnlyTotalLabel(filledTexts(cells)[0]);
      const isBare = countKind(cells, "text", "date") === 1;
      const hasTwin = this.topTotal !== undefined && this.topTotal !== row;
      const standsOut = closes || hasTwin || this.report.has("total") || isHollow(cells, this.profiles, this.rows);
      if (isBare && standsOut) this.doubtfulTotal ??= row;
      this.report.note("keptTotal", row);
      // Its label sets it above the rows that have none.
      this.acceptInOrder({ ...row, level: -1 });
    }
  }

  private settleEnd(): void {
    let end = this.held.length;
    while (end > 0 && mayBeNote(this.held[end - 1], this.width)) end--;
    const tail = this.held.splice(end);
    const last = this.held.pop();
    this.release();
    if (last && this.isClosingTotal(last)) this.leaveOut("total", last);
    else if (last) this.keep(last, last.line === this.lastLine || tail.length > 0);
    let inNotes = false;
    for (const row of tail) {
      inNotes ||= this.report.leftOut.has(row.line - 1) || startsNotes(row, row.afterGap, this.profiles);
      if (inNotes) this.leaveOut("note", row);
      else if (this.isClosingTotal(row)) this.leaveOut("total", row);
      else this.keep(row);
    }
    const mayBeTotal = last && (labelOf(last.cells) || countKind(last.cells, "text", "date") === 0);
    this.trace.end(!!mayBeTotal && last.line === this.trace.lastLine);
    const top = this.topTotal;
    if (top && this.addsUp(top)) this.leaveOut("total", top);
    else if (top) this.keep(top);
    // Among names, "Opening balance" is one more. Among dates it is no transaction.
    const isAmongDates = ({ cells }: Row): boolean => this.profiles[firstFilled(cells)]?.holdsOnlyDates;
    for (const row of this.balances) {
      if (isAmongDates(row)) this.leaveOut("balance", row);
      else this.accept(row.cells, row.line);
    }
  }

  private isClosingTotal(row: Row): boolean {
    const { cells } = row;
    const hollow = isHollow(cells, this.profiles, this.rows);
    const words = countKind(cells, "text", "date");
    if (isOnlyTotalLabel(labelOf(cells) ?? "")) return this.addsUp(row, words === 1) || (hollow && words === 1);
    // Sums with no label at all.
    const isUnlabelled = hollow && words === 0 && this.rows > 1;
    return isUnlabelled && countMatchingSums(cells, this.profiles) === filledTexts(cells).length;
  }

  private acceptInOrder({ cells, line, level }: Row): void {
    if (this.closingTotals.length > 0) this.closingTotals = [];
    this.trace.see(cells, line, level);
    this.accept(cells, line);
  }

  private accept(cells: Cell[], line: number): void {
    if (cells.length !== this.width) this.fit(cells, line);
    const { profiles } = this;
    const count = Math.min(cells.length, profiles.length);
    for (let at = 0; at < count; at++) profiles[at].see(cells[at], line);
    this.accepted?.push({ cells, line });
    this.above = cells;
    this.rows++;
  }

  private fit(cells: Cell[], line: number): void {
    const isDelimited = this.grid.delimiter !== undefined;
    if (isDelimited && cells.length < this.width) this.report.note("short", { cells, line });
    if (cells.length <= this.profiles.length) return;
    const width = cells.findLastIndex((cell) => textOf(cell) !== "") + 1;
    const named = this.header.texts.length;
    if (isDelimited && named > 0 && width > named) {
      throw unreadable(
        `Line ${line} has ${width} cells, but the header has ${named}: ${shown({ cells, line })}. ` +
          "Put quotes round a cell that holds the separator, or pass header_row if the header is another line.",
        line,
      );
    }
    if (width > LIMITS.columns) throw tooManyColumns();
    while (this.profiles.length < width) this.profiles.push(new Profile());
  }

  private leaveOut(sort: Sort, row: Row): void {
    this.report.leaveOut(sort, row);
    if (sort === "total") this.closingTotals = [...this.closingTotals.slice(-3), row];
  }
}
