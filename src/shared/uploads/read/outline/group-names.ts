import { type Batch, type Cell, textOf } from "../grid.ts";
import { kindOf } from "../profile.ts";
import { hasTotalLabel } from "../totals.ts";

const DEEPEST = 16;

/**
 * A group's name may stand on its subtotal alone, so it goes to the members that leave that cell empty.
 * `endOf` gives a subtotal's line the line after its members.
 */
export async function* withGroupNames(
  batches: AsyncIterable<Batch>,
  endOf: (line: number, batch: Batch) => number | undefined,
): AsyncIterable<Batch> {
  const open: { names: Cell[]; end: number }[] = [];
  for await (const batch of batches) {
    for (const [at, cells] of batch.rows.entries()) {
      const line = batch.lines[at];
      while (open.length > 0 && open[open.length - 1].end <= line) open.pop();
      if (open.length > 0) fill(cells, open[open.length - 1].names);
      const end = endOf(line, batch) ?? 0;
      if (end <= line + 1) continue;
      const figures = cells.findIndex((cell, column) => column > 0 && kindOf(cell) === "number");
      const names = cells
        .slice(0, Math.max(figures, 0))
        .map((cell) => (hasTotalLabel(textOf(cell)) ? undefined : cell));
      // A formula that adds subtotals reaches as far as they do.
      for (const outer of open) outer.end = Math.max(outer.end, end);
      if (open.push({ names, end }) > DEEPEST) open.shift();
    }
    yield batch;
  }
}

/** An empty row or a note has no figures, and stays as it is. */
function fill(cells: Cell[], names: Cell[]): void {
  if (!cells.some((cell, column) => column >= names.length && textOf(cell))) return;
  for (const [column, name] of names.entries()) if (!textOf(cells[column])) cells[column] = name;
}
