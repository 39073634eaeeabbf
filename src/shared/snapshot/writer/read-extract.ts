import type { Extract } from "../../model/extract.ts";
import { refusal } from "../../problems.ts";
import type { Dialect } from "../../sources/dialect.ts";
import { textBytes } from "../../sources/read-rows.ts";
import { type Batch, type Source, TooManyRows } from "../../sources/source.ts";
import { inFigures } from "../../words.ts";
import { dictionariesFromSource, type FieldPlan } from "./fields.ts";
import { type RowLimit, tooManyRows } from "./intake.ts";
import { extractStatement } from "./statement.ts";

async function* withinCap(
  batches: AsyncIterable<Batch>,
  cap: NonNullable<Dialect["inlineCap"]>,
  title: string,
): AsyncGenerator<Batch> {
  const seen = { rows: 0, bytes: 0 };
  for await (const batch of batches) {
    seen.rows += batch.rows;
    seen.bytes += textBytes(batch);
    const unit = (["rows", "bytes"] as const).find((each) => seen[each] > cap[each]);
    if (unit) {
      const cause = `The dataset ships more than ${inFigures(cap[unit])} ${unit}, the most that ${title} may put into the file.`;
      const remedy = "Use a coarser date, a shorter window or fewer members. Served data has no such limit.";
      throw refusal(422, `island_${unit}`, `${cause} ${remedy}`);
    }
    yield batch;
  }
}

/** The batches of an extract's statement, which asks for one row past the limit to learn whether there are more. */
export async function* readExtract(
  source: Source,
  extract: Extract,
  plan: FieldPlan,
  limit: RowLimit,
  timeoutMs: number,
): AsyncGenerator<Batch> {
  const { dialect } = source;
  const cap = extract.inFile ? dialect.inlineCap : undefined;
  const sql = extractStatement(extract, plan, dialect, Math.min(limit.rows, cap?.rows ?? limit.rows) + 1);
  // Each dictionary adds at most as many rows again.
  const maxRows = limit.sample ? undefined : limit.rows * (1 + dictionariesFromSource(plan.fields).length);
  try {
    const batches = source.read(sql, { timeoutMs, maxRows });
    yield* cap ? withinCap(batches, cap, dialect.title) : batches;
  } catch (error) {
    throw error instanceof TooManyRows ? tooManyRows(limit) : error;
  }
}
