import type { Problem } from "../../../problems.ts";
import { inFigures } from "../../../words.ts";
import { type Batch, type Grid, headOf } from "../grid.ts";
import { shown } from "../header.ts";
import { LIMITS } from "../limits.ts";
import { othersToo, problem, unreadable } from "../messages.ts";
import type { Survey } from "../survey.ts";
import { labelOf } from "../totals.ts";
import type { UploadOptions } from "../types.ts";
import { standingOf } from "./dated-rows.ts";
import { withGroupNames } from "./group-names.ts";
import { findSubtotals } from "./subtotals.ts";

/**
 * Looks for the totals that no label gave away. Returns the grid without them, or nothing if it stands as it is.
 * Rows that look like the others are left out only on the sender's word.
 */
export async function withoutSubtotals(
  grid: Grid,
  survey: Survey,
  { totals }: UploadOptions,
  warnings: Problem[],
): Promise<Grid | undefined> {
  const found = totals === "keep" ? undefined : findSubtotals(survey);
  if (!found) return undefined;
  const { ends, side, head, member } = found;
  const { line } = head;
  const [first] = await headOf(grid, 1, line);
  const [beside] = await headOf(grid, 1, member.line);
  const standing = head.indent === member.indent ? standingOf(first, beside, survey.profiles) : undefined;
  let { verdict } = found;
  // An empty cell alone doesn't make a subtotal of a row that has a date and a name of its own.
  if (standing === "named" && verdict === "sure") verdict = "likely";
  if (standing === "transaction" && verdict !== "chance" && totals !== "drop") verdict = "weak";
  const finding = `${shown(first)} (${grid.unit} ${line}) is the sum of rows ${side} it`;
  const others = othersToo(ends.size);
  if (verdict === "partial") {
    throw unreadable(
      `${finding}.${others} The file is too long to find all such subtotals, past ${inFigures(LIMITS.outlineRows)} rows. ` +
        "Upload the data alone, or pass totals=keep if they are data.",
      line,
    );
  }
  if (verdict !== "sure" && !(ends.size === 1 && labelOf(first.cells))) {
    if (verdict === "chance") return undefined;
    if (totals !== "drop" && verdict === "weak") {
      warnings.push(problem(`${finding}, but is kept.${others} Pass totals=drop if it is a total.`, line));
      return undefined;
    }
    const advice =
      "Pass totals=drop if such rows are totals, which a sum would count twice, or totals=keep if they are data.";
    if (totals !== "drop") throw unreadable(`${finding}.${others} ${advice}`, line);
  }
  warnings.push(problem(`${finding}, and is left out.${others}`, line));
  return { ...grid, batches: () => withoutHeads(grid.batches(), ends) };
}

async function* withoutHeads(batches: AsyncIterable<Batch>, ends: Map<number, number>): AsyncIterable<Batch> {
  for await (const batch of withGroupNames(batches, (line) => ends.get(line))) {
    yield { ...batch, rows: batch.rows.map((cells, at) => (ends.has(batch.lines[at]) ? [] : cells)) };
  }
}
