import type { Dataset } from "../../snapshot/dataset.ts";
import type { Meter } from "../budgets.ts";
import type { Workspace } from "../workspace.ts";
import { type CellSpan, cellSpans } from "./cells.ts";
import { closeVisits, dimensionsOf, newEntries, openVisits, type ScopeWork } from "./pass.ts";
import { mayHold, selectRange } from "./select.ts";
import type { Entries, Visit } from "./visit.ts";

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
  const parts = work.flatMap(splitByGrain);
  const spans = await Promise.all(parts.map(spansOf));
  for (const [at, part] of parts.entries()) for (const span of spans[at]) scanSpan(part, span, selected, out);
  closeVisits(work);
}

/** A chart by day needs every cell, and must not make the totals beside it read them too. */
function splitByGrain(work: ScopeWork): ScopeWork[] {
  const last = work.scope.data.manifest.cellDimensions.at(-1);
  const parts = new Map<string | undefined, ScopeWork["groupings"]>();
  for (const each of work.groupings) {
    const axis = each.grouping.axes.find(({ dimension }) => dimension === last);
    const key = axis && `${axis.grain}`;
    parts.set(key, [...(parts.get(key) ?? []), each]);
  }
  return [...parts.values()].map((groupings) => ({
    ...work,
    groupings,
    visits: work.visits.filter((visit) => groupings.some(({ grouping }) => grouping === visit.grouping)),
  }));
}

function spansOf({ scope, visits }: ScopeWork): Promise<CellSpan[]> {
  const { data, matchers } = scope;
  const wanted = data.manifest.segments.flatMap((each, segment) => (mayHold(scope, each) ? { segment, matchers } : []));
  const axes = visits.flatMap(({ grouping }) => grouping.axes);
  return cellSpans(data, wanted, axes, [...dimensionsOf(visits), ...visits.flatMap(({ columns }) => columns)]);
}

function scanSpan({ cellMatchers, groupings }: ScopeWork, span: CellSpan, selected: Int32Array, out: Entries): void {
  const { cells, to } = span;
  for (let { from } = span; from < to; from += selected.length) {
    const count = selectRange(cells, cellMatchers, from, Math.min(from + selected.length, to), selected);
    if (count === 0) continue;
    for (const { grouping, readers } of groupings) {
      const entries = grouping.assign(cells, selected, count, out);
      for (const reader of readers) reader.entries?.(cells, entries);
    }
  }
}
