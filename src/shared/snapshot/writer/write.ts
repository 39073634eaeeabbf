import { pacer } from "../../pace.ts";
import type { Batch } from "../../sources/source.ts";
import type { DatasetManifest } from "../manifest.ts";
import type { Sink } from "../store.ts";
import type { FieldPlan } from "./fields.ts";
import { Intake, type RowLimit } from "./intake.ts";
import { Output } from "./output.ts";
import { SegmentWriter } from "./segment-writer.ts";
import type { Sizes } from "./sizes.ts";
import { Spool } from "./spool.ts";

export interface WriteOptions {
  limit: RowLimit;
  maxBytes: number;
  sizes: Sizes;
  onProgress(rows: number): void;
}

/** Writes one table's files from the batches of its `extractStatement`, in memory that doesn't grow with them. */
export async function writeSnapshot(
  table: string,
  plan: FieldPlan,
  input: AsyncIterable<Batch>,
  sink: Sink,
  { limit, maxBytes, sizes, onProgress }: WriteOptions,
): Promise<Omit<DatasetManifest, "dataset" | "inFile" | "severalInstants">> {
  const output = new Output(sink, table, maxBytes);
  const spool = new Spool(sink, table, sizes.spoolFileBytes);
  const pace = pacer();
  const step = (rows: number): Promise<void> => {
    onProgress(rows);
    return pace();
  };
  const intake = new Intake(plan.fields, spool, output, limit, sizes);
  try {
    for await (const batch of input) {
      await intake.take(batch);
      await step(intake.rows);
    }
    await intake.finish();
    const { rows, sampled } = intake;
    const { bytes } = output;
    const writerWith = (each: Sizes): SegmentWriter => new SegmentWriter(intake, spool, plan, output, each);
    const writer = writerWith(sizes);
    const tables = await writer
      .write(() => step(rows))
      .catch(async (error) => {
        // A table can be far larger than its spool, and may yet fit with its ids packed.
        if (!output.isOverfull || !writer.mayGrowIds) throw error;
        await output.abort();
        output.bytes = bytes;
        return writerWith({ ...sizes, plainIdsLeeway: 0 }).write(() => step(rows));
      });
    const ids = intake.ids.map(({ column }) => column);
    return { table, rows, bytes: output.bytes, sampled, ids, sources: plan.sources, ...tables };
  } catch (error) {
    await output.abort();
    throw error;
  } finally {
    for (const each of intake.ids) each.dispose();
    await spool.discard();
  }
}
