import type { Table, TableColumn } from "../../parquet/table.ts";
import { TableWriter } from "../../parquet/table-writer.ts";
import { refusal } from "../../problems.ts";
import { inFigures } from "../../words.ts";
import type { FileWriter, Sink } from "../store.ts";

export type OutputTable = Pick<TableWriter, "append" | "appendIds" | "finish">;

/** The Parquet files of one dataset, held to its ceiling of bytes. */
export class Output {
  bytes = 0;
  private readonly open = new Set<FileWriter>();

  constructor(
    private readonly sink: Sink,
    private readonly folder: string,
    private readonly maxBytes: number,
  ) {}

  /** The bytes that may yet be written. */
  get room(): number {
    return this.maxBytes - this.bytes;
  }

  table(name: string, columns: TableColumn[], pageRows: number): OutputTable {
    const path = `${this.folder}/${name}.parquet`;
    const file = this.sink.create(path);
    this.open.add(file);
    const writer = new TableWriter(path, columns, pageRows, (bytes) => {
      this.count(bytes.length);
      return file.write(bytes);
    });
    return {
      append: (values) => writer.append(values),
      appendIds: (...ids) => writer.appendIds(...ids),
      finish: async (): Promise<Table> => {
        const table = await writer.finish();
        await file.close();
        this.open.delete(file);
        return table;
      },
    };
  }

  get isOverfull(): boolean {
    return this.room < 0;
  }

  async abort(): Promise<void> {
    await Promise.allSettled([...this.open].map((file) => file.abort()));
    this.open.clear();
  }

  private count(bytes: number): void {
    this.bytes += bytes;
    if (!this.isOverfull) return;
    throw refusal(
      422,
      "parquet_bytes",
      `The dataset takes more than ${inFigures(this.maxBytes)} bytes as Parquet. ` +
        "Read fewer rows or columns, round long decimals and doubles, or drop a dimension with very many members.",
    );
  }
}
