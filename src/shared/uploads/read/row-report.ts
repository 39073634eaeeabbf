import type { Problem } from "../../problems.ts";
import { inFigures } from "../../words.ts";
import type { Grid, Row } from "./grid.ts";
import { shown } from "./header.ts";
import { LIMITS } from "./limits.ts";
import { othersToo, problem, unreadable } from "./messages.ts";

/** What to say of the first row of each sort. */
const REPORTS = {
  total: "is a total of other rows, and is left out",
  balance: "is a balance of the account, and is left out",
  table: "heads another table, which is left out with all below it",
  note: "is a note, and is left out",
  header: "repeats the header, and is left out",
  keptTotal: "is kept: it is labelled as a total, but isn't plainly the sum of the rows above",
  short: "has fewer cells than the header, and the missing ones are NULL",
};
export type Sort = keyof typeof REPORTS;

/** The rows that a survey left out or found odd. */
export class RowReport {
  readonly leftOut = new Set<number>();
  lastLeftOut = -1;
  private readonly found = new Map<Sort, { row: Row; count: number }>();

  has(sort: Sort): boolean {
    return this.found.has(sort);
  }

  note(sort: Sort, row: Row): void {
    const found = this.found.get(sort);
    if (found) found.count++;
    else this.found.set(sort, { row, count: 1 });
  }

  leaveOut(sort: Sort, row: Row): void {
    this.note(sort, row);
    this.lastLeftOut = row.line;
    if (this.leftOut.add(row.line).size > LIMITS.leftOutRows) {
      throw unreadable(`More than ${inFigures(LIMITS.leftOutRows)} rows are totals or headers. Upload the data alone.`);
    }
  }

  warnings(unit: Grid["unit"]): Problem[] {
    return [...this.found].map(([sort, { row, count }]) =>
      problem(`${shown(row)} (${unit} ${row.line}) ${REPORTS[sort]}.${othersToo(count)}`, row.line),
    );
  }
}
