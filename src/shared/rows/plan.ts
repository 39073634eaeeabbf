import { Meter } from "../engine/budgets.ts";
import { planQueries } from "../engine/plan.ts";
import type { Scope } from "../engine/scan/visit.ts";
import type { Lease } from "../engine/scan-queue.ts";
import { Scopes } from "../engine/scopes.ts";
import type { Exposure } from "../model/exposure.ts";
import type { Grant } from "../model/query.ts";
import type { View } from "../model/view.ts";
import { refusal } from "../problems.ts";
import type { Snapshot } from "../snapshot/snapshot.ts";
import type { RowSort } from "./choose.ts";
import { listedColumns, type RowColumn } from "./columns.ts";
import type { RowsQuery } from "./query.ts";

/** What one reader may list. */
export interface RowsSource {
  view: View;
  snapshot: Snapshot;
  grant: Grant;
  /** The newest version's, if `view` is an older one. Only what both expose leaves. */
  newest?: Exposure[];
}

export interface RowsPlan {
  columns: RowColumn[];
  sort?: RowSort;
  ignoredFilters: string[];
  scope(lease: Lease): Promise<Scope>;
}

function sortOf(text: string, columns: RowColumn[]): RowSort {
  const [, name, direction] = /^(.*?)(?::(asc|desc))?$/s.exec(text) as RegExpExecArray;
  const column =
    columns.find((each) => each.name === name) ??
    columns.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (column) return { column, descending: direction === "desc" };
  const known = columns.map((each) => each.name).join(", ");
  throw refusal(400, "reference", `The rows have no column ${JSON.stringify(name)}. They have: ${known}.`, "/sort");
}

/** Resolves a request, with no I/O. This is the one place that decides whether rows may leave. */
export function planRows({ view, snapshot, grant, newest }: RowsSource, query: RowsQuery): RowsPlan {
  const { dataset: key = view.datasets[0].key, filters: own = {}, and = [], sort } = query;
  const dataset = view.datasets.find((each) => each.key === key);
  if (!dataset) throw refusal(400, "reference", `There is no dataset ${JSON.stringify(key)}.`, "/dataset");
  const table = dataset.tables.rows;
  const exposure = newest?.find((each) => each.dataset === key);
  if (table === undefined || !dataset.exposesRecords || (newest && !exposure)) {
    throw refusal(403, "forbidden", `This dashboard doesn't show the rows of "${key}".`, "/dataset");
  }
  const plans = [own, ...and].flatMap((filters) => planQueries(view, grant, { filters, queries: [{ dataset: key }] }));
  if (!snapshot.has(table)) throw refusal(409, "updating", `The rows of "${key}" have not arrived yet.`);
  const data = snapshot.dataset(table);
  const columns = listedColumns(dataset, data, exposure?.columns);
  const conditions = [...plans[0].granted, ...plans.flatMap((plan) => plan.conditions)];
  return {
    columns,
    sort: sort === undefined ? undefined : sortOf(sort, columns),
    ignoredFilters: [...new Set(plans.flatMap((plan) => plan.ignoredFilters))],
    scope: ({ workspace }) => new Scopes(view.weekStart, workspace.state, new Meter()).of(data, conditions),
  };
}
