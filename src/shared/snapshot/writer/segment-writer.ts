import { free } from "../../free.ts";
import type { TableColumn } from "../../parquet/table.ts";
import { type DatasetManifest, LIMB_BASE, type NumberColumn, type Segment } from "../manifest.ts";
import { Cells } from "./cells.ts";
import type { FieldPlan } from "./fields.ts";
import type { IdIntake } from "./id-intake.ts";
import type { Intake } from "./intake.ts";
import { chooseLayout, type Layout, plainIdsLeeway } from "./layout.ts";
import type { NumberIntake } from "./number-intake.ts";
import type { Output, OutputTable } from "./output.ts";
import { idRange, SegmentSorter } from "./segment-sorter.ts";
import type { Sizes } from "./sizes.ts";
import type { Spool, SpooledChunk } from "./spool.ts";
import { Spread } from "./spread.ts";

type Tables = Pick<DatasetManifest, "numbers" | "cellDimensions" | "segments" | "rowTable" | "cellTable">;

interface NumberPart {
  intake: NumberIntake;
  column: NumberColumn;
  spread: Spread;
}

/** The second pass of a capture: the spool becomes the row table and the cell table, one column in memory at a time. */
export class SegmentWriter {
  private readonly numbers: NumberPart[];
  private readonly layout: Layout;
  private readonly sorter: SegmentSorter;
  private readonly cells: Cells;
  private readonly rowTable: OutputTable | undefined;
  private readonly segments: Segment[] = [];
  private readonly capacity: number;
  private readonly idLeeway: number;
  private readonly unsorted: Float64Array;
  private readonly sorted: Float64Array;
  private combined = new Float64Array(0);

  constructor(
    private readonly intake: Intake,
    private readonly spool: Spool,
    { mainDate, cellsOnly }: FieldPlan,
    private readonly output: Output,
    private readonly sizes: Sizes,
  ) {
    const { rows, ids } = intake;
    this.numbers = intake.numbers.map((each) => ({ intake: each, column: each.describe(), spread: new Spread(rows) }));
    const dimensions = ids.filter((each) => each.field.dimension);
    const summaryColumns = this.countSummaries();
    this.layout = chooseLayout(
      { rows, spoolBytes: spool.bytes, dimensions, mainDate, summaryColumns, cellsOnly },
      sizes,
    );
    this.idLeeway = plainIdsLeeway(spool.bytes, output.room, sizes);
    this.capacity = Math.min(rows, this.layout.segmentChunks * sizes.chunkRows);
    this.sorter = new SegmentSorter(this.capacity);
    this.cells = new Cells(this.layout.maxCells);
    this.unsorted = new Float64Array(this.capacity);
    this.sorted = new Float64Array(this.capacity);
    const columns: TableColumn[] = [
      ...ids.map(({ column }): TableColumn => ({ name: column.name, type: "int", optional: false })),
      ...this.numbers.flatMap(({ column: { limbs, scale, hasNull } }) =>
        limbs.map((name): TableColumn => ({ name, type: scale === null ? "double" : "int", optional: hasNull })),
      ),
    ];
    this.rowTable = cellsOnly ? undefined : output.table("rows", columns, sizes.pageRows);
  }

  get mayGrowIds(): boolean {
    return this.idLeeway > 1;
  }

  async write(onSegment: () => Promise<void>): Promise<Tables> {
    try {
      await this.writeSegments(onSegment);
      return await this.finish();
    } finally {
      this.cells.dispose();
    }
  }

  private async writeSegments(onSegment: () => Promise<void>): Promise<void> {
    try {
      for await (const chunks of this.spool.read(this.layout.segmentChunks)) {
        await this.writeSegment(chunks);
        await onSegment();
      }
    } finally {
      this.sorter.dispose();
      free(this.unsorted, this.sorted, this.combined);
    }
  }

  private async finish(): Promise<Tables> {
    return {
      numbers: this.numbers.map(({ column, spread }) => ({ ...column, ...spread.result() })),
      cellDimensions: this.layout.cellDimensions.map(({ column }) => column.name),
      segments: this.segments,
      rowTable: await this.rowTable?.finish(),
      cellTable: await this.cells.write(this.output, this.sizes.pageRows),
    };
  }

  private countSummaries(): number {
    const ofIds = this.intake.ids.flatMap(({ field }) => field.summaries).length;
    const ofNumbers = this.numbers.flatMap(({ intake, column }) =>
      intake.field.summaries.map((summary) =>
        summary === "sum" ? column.limbs.length : Number(summary !== "count" || column.hasNull),
      ),
    );
    return ofNumbers.reduce((sum, columns) => sum + columns, ofIds);
  }

  private async writeSegment(chunks: SpooledChunk[]): Promise<void> {
    const rows = chunks.reduce((sum, chunk) => sum + chunk.rows, 0);
    const ids = new Int32Array(this.unsorted.buffer, 0, rows);
    const loaders = this.layout.cellDimensions.map((dimension) => (): void => dimension.read(chunks, ids));
    const ends = this.sorter.sort(ids, loaders);
    this.cells.startSegment(ends);
    const ranges: Segment["ranges"] = [];
    for (const intake of this.intake.ids) {
      intake.read(chunks, ids);
      const range = idRange(ids);
      ranges.push(range);
      await this.writeIds(intake, this.sorter.sortedIds(ids), range[1]);
    }
    const pageRanges: Segment["pageRanges"] = [];
    for (const number of this.numbers) pageRanges.push(await this.writeNumber(number, chunks, rows));
    this.segments.push({ rows, cells: ends.length, ranges, pageRanges });
  }

  private async writeIds(intake: IdIntake, ids: Int32Array, greatest: number): Promise<void> {
    const { name, size } = intake.column;
    await this.rowTable?.appendIds(ids, greatest, this.idLeeway);
    if (this.layout.cellDimensions.includes(intake)) this.cells.addDimension(name, ids);
    for (const summary of intake.field.summaries) {
      for (let row = 0; row < ids.length; row++) this.sorted[row] = ids[row] === size ? Number.NaN : ids[row];
      this.cells.addSummary(summary, name, this.sorted);
    }
  }

  private async writeNumber(
    { intake, column, spread }: NumberPart,
    chunks: SpooledChunk[],
    rows: number,
  ): Promise<Segment["pageRanges"][number]> {
    const { summaries, ordered } = intake.field;
    const sorted = this.sorted.subarray(0, rows);
    let values = sorted;
    if (ordered && column.limbs.length > 1) {
      if (this.combined.length === 0) this.combined = new Float64Array(this.capacity);
      values = this.combined.subarray(0, rows).fill(0);
    }
    for (const [limb, name] of column.limbs.entries()) {
      intake.read(chunks, limb, this.unsorted);
      this.sorter.sortNumbers(this.unsorted, sorted);
      await this.rowTable?.append(sorted);
      if (summaries.includes("sum")) this.cells.addSummary("sum", name, sorted);
      const weight = LIMB_BASE ** limb;
      if (values !== sorted) for (let row = 0; row < rows; row++) values[row] += sorted[row] * weight;
    }
    for (const summary of summaries) {
      // Without NULLs a column's count is the cell's.
      if (summary !== "sum" && (summary !== "count" || column.hasNull))
        this.cells.addSummary(summary, column.name, values);
    }
    return ordered || column.limbs.length === 1 ? spread.add(values, this.sizes.pageRows) : [];
  }
}
