import { BYTE_ORDER_MARK, csvField, csvLine } from "../csv/csv.ts";
import type { ScanQueue } from "../engine/scan-queue.ts";
import { pacer } from "../pace.ts";
import { refusal } from "../problems.ts";
import type { Dataset } from "../snapshot/dataset.ts";
import { Batch, hasFewMembers, type ValueAt } from "./batch.ts";
import { chooseRows } from "./choose.ts";
import type { RowColumn } from "./columns.ts";
import { planRows, type RowsPlan, type RowsSource } from "./plan.ts";
import { MAX_SORTED_ROWS, type RowsQuery } from "./query.ts";

const BATCH_BYTES = 3 * 2 ** 20;
const PIECE_CHARACTERS = 8000;
/** What a decoded member takes besides its text. */
const BYTES_PER_MEMBER = 40;

/** As many as fit, going by the average length of each column's members. */
function batchRows(data: Dataset, columns: RowColumn[]): number {
  const bytes = columns.reduce((sum, { stored, parts }) => {
    const many = stored === "members" && !hasFewMembers(data, parts[0]) ? data.ids(parts[0]) : undefined;
    const text = many ? BYTES_PER_MEMBER + (many.dictionary?.bytes ?? 0) / many.size : 0;
    return sum + 8 * parts.length + text;
  }, 0);
  return Math.max(1, Math.min(data.manifest.rows, Math.floor(BATCH_BYTES / bytes)));
}

async function sortedPositions({ scope, sort }: RowsPlan, scans: ScanQueue): Promise<Int32Array> {
  return scans.run(async (lease) => {
    const passing = await scope(lease);
    const { total } = await chooseRows(passing, undefined, [0, 0], lease);
    if (total <= MAX_SORTED_ROWS) return (await chooseRows(passing, sort, [0, total], lease)).positions;
    const [most, found] = [MAX_SORTED_ROWS, total].map((count) => count.toLocaleString("en"));
    const message = `A sorted CSV holds up to ${most} rows, and these are ${found}. Filter them, or leave "sort" out.`;
    throw refusal(400, "query_too_large", message, "/sort");
  });
}

async function* gathering(batch: Batch, positions: Int32Array): AsyncGenerator<void> {
  for (let from = 0; from < positions.length; from += batch.capacity) {
    yield await batch.gather(positions.subarray(from, from + batch.capacity));
  }
}

/** Records that lie together mostly share their members, so the last field is worth keeping. */
function fieldsAt(valueAt: ValueAt, { kind }: RowColumn): (row: number) => string {
  let [last, field]: [unknown, string] = [null, ""];
  return (row) => {
    const value = valueAt(row);
    if (value !== last) field = csvField(value, kind === "number");
    last = value;
    return field;
  };
}

async function* pieces(columns: RowColumn[], batch: Batch, fills: AsyncGenerator<void>): AsyncGenerator<string> {
  const pace = pacer();
  let piece = BYTE_ORDER_MARK + csvLine(columns.map(({ name }) => csvField(name)));
  for await (const _ of fills) {
    const fields = (await batch.values()).map((valueAt, column) => fieldsAt(valueAt, columns[column]));
    for (let row = 0; row < batch.count; row++) {
      piece += csvLine(fields.map((field) => field(row)));
      if (piece.length < PIECE_CHARACTERS) continue;
      yield piece;
      piece = "";
      await pace();
    }
  }
  if (piece) yield piece;
}

/**
 * All the records that pass, as pieces of CSV that are made as they are asked for. A refusal comes before the first.
 * Only sorting takes the scan lease, and returns it before that too, so a slow reader keeps nobody waiting.
 */
export async function csvOfRows(
  source: RowsSource,
  query: RowsQuery,
  scans: ScanQueue,
): Promise<AsyncGenerator<string>> {
  const plan = planRows(source, query);
  const positions = plan.sort && (await sortedPositions(plan, scans));
  return scans.runAtOnce(async (lease) => {
    const scope = await plan.scope(lease);
    const batch = new Batch(scope.data, plan.columns, batchRows(scope.data, plan.columns), lease);
    return pieces(plan.columns, batch, positions ? gathering(batch, positions) : batch.fillFrom(scope));
  });
}
