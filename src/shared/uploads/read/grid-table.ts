import type { Problem } from "../../problems.ts";
import { withinColumns } from "./column-range.ts";
import { loadWhileSurveying } from "./early-load.ts";
import { type Batch, type Cell, firstFilled, type Grid } from "./grid.ts";
import { findHeader, NO_HEADER } from "./header.ts";
import { type Layout, layoutOf, RowWriter } from "./layout.ts";
import { conventionsOf } from "./locale.ts";
import { mergeFiller } from "./merges.ts";
import { problem, unreadable } from "./messages.ts";
import { withGroupNames } from "./outline/group-names.ts";
import { withoutSubtotals } from "./outline/outline.ts";
import { requireOneTable } from "./side-by-side.ts";
import { Survey } from "./survey.ts";
import type { EarlyLoad, UploadOptions, UploadTable } from "./types.ts";

/** Reads the grid once to decide the types on all of its rows. `copyText` reads it again. */
export async function gridTable(whole: Grid, options: UploadOptions, loadEarly?: EarlyLoad): Promise<UploadTable> {
  const chosen = options.columns === undefined ? whole : withinColumns(whole, options.columns);
  const named = (): AsyncIterable<Batch> => withGroupNames(chosen.batches(), (line, { sums }) => sums?.get(line)?.end);
  let grid = chosen.unit === "row" ? { ...chosen, batches: named } : chosen;
  const locale = conventionsOf(options.locale);
  const above: Problem[] = [];
  const header = grid.keys ? NO_HEADER : await findHeader(grid, options.header_row, above);
  let survey = new Survey(grid, header, options);
  const steps = survey.read();
  const layout = (): Layout => layoutOf(grid.keys ?? header.texts, survey.profiles, { grid, locale });
  const earlyWarnings = loadEarly && (await loadWhileSurveying({ survey, steps, layout }, loadEarly));
  for await (const _ of steps);
  if (!grid.keys && options.columns === undefined) await requireOneTable(grid, survey);
  const detail = grid.keys ? undefined : await withoutSubtotals(grid, survey, options, above);
  if (detail) {
    grid = detail;
    survey = new Survey(grid, header, options);
    for await (const _ of survey.read());
  }
  survey.requireSettledTotals();

  const { report, rows, endLine } = survey;
  const { columns, fields, warnings } = layout();
  if (columns.length === 0) throw unreadable("The file holds no rows and names no columns.");
  warnings.unshift(...above, ...grid.warnings(), ...report.warnings(grid.unit));
  if (rows === 0) warnings.push(problem("The file has a header and no rows, so every column is text."));
  // A sheet lists its merged cells after its rows.
  const merges = grid.merges?.();
  const isLoaded = earlyWarnings !== undefined && !detail && !merges?.size;
  if (isLoaded) warnings.push(...earlyWarnings);
  const isData = (cells: Cell[], line: number): boolean =>
    grid.keys !== undefined ||
    (line > header.lastLine && line < endLine && firstFilled(cells) >= 0 && !report.leftOut.has(line));

  async function* copyText(): AsyncIterable<Uint8Array> {
    const writer = new RowWriter(fields);
    const fill = merges?.size ? mergeFiller(merges) : undefined;
    for await (const { rows, lines } of grid.batches()) {
      for (let at = 0; at < rows.length; at++) {
        if (!isData(rows[at], lines[at])) continue;
        fill?.(rows[at], lines[at]);
        writer.add(rows[at], lines[at]);
        if (writer.bytes > 0) yield* writer.take();
      }
    }
    yield* writer.take();
  }

  return { columns, rows, warnings, isLoaded, copyText };
}
