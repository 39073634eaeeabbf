import type { Dataset } from "../../snapshot/dataset.ts";
import type { Meter } from "../budgets.ts";
import type { Workspace } from "../workspace.ts";
import { closeVisits, dimensionsOf, loadCells, newEntries, openVisits } from "./pass.ts";
import { mayHold, selectRange } from "./select.ts";
import type { Visit } from "./visit.ts";

/** Small enough that a block's columns stay in the processor's cache from one query to the next. */
const BLOCK_CELLS = 2048;

export async function passOverCells(data: Dataset, visits: Visit[], workspace: Workspace, meter: Meter): Promise<void> {
  const { segments, cellTable } = data.manifest;
  const blockCells = Math.min(BLOCK_CELLS, cellTable.pageRows);
  const selected = workspace.scratch.ints(blockCells);
  const out = newEntries(workspace.scratch, blockCells);
  const work = openVisits(visits, workspace);
  if (segments.length === 0) return closeVisits(work);

  meter.chargeWork(visits.length * cellTable.groups[0].rows);
  const cells = await loadCells(data, [...dimensionsOf(visits), ...visits.flatMap(({ columns }) => columns)]);
  let end = 0;
  for (const segment of segments) {
    const start = end;
    end += segment.cells;
    for (const { scope, cellMatchers, groupings } of work) {
      if (!mayHold(scope, segment)) continue;
      for (let from = start; from < end; from += blockCells) {
        const count = selectRange(cells, cellMatchers, from, Math.min(from + blockCells, end), selected);
        if (count === 0) continue;
        for (const { grouping, readers } of groupings) {
          const entries = grouping.assign(cells, selected, count, out);
          for (const reader of readers) reader.entries?.(cells, entries);
        }
      }
    }
  }
  closeVisits(work);
}
