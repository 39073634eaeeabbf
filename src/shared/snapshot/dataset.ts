import { free } from "../free.ts";
import { unpackDeltas } from "../parquet/delta.ts";
import { decodeNumbers } from "../parquet/page.ts";
import type { Table } from "../parquet/table.ts";
import type { SnapshotCache } from "./cache.ts";
import { ChunkReader } from "./chunks.ts";
import { Dictionary } from "./dictionary.ts";
import type { DatasetManifest, IdColumn, NumberColumn, StoredColumn } from "./manifest.ts";
import type { Files } from "./store.ts";
import { CELL_ROWS } from "./summaries.ts";

function found<T>(item: T | undefined, name: string): T {
  if (item === undefined) throw new Error(`The snapshot has no column ${name}`);
  return item;
}

/** One table of a snapshot, as one request reads it. */
export class Dataset {
  readonly chunks: ChunkReader;

  constructor(
    readonly manifest: DatasetManifest,
    readonly files: Files,
    /** Keeps what is derived from this dataset, for later requests too. */
    readonly cached: SnapshotCache["get"],
  ) {
    this.chunks = new ChunkReader(files);
  }

  ids(name: string | undefined): IdColumn {
    return found(
      this.manifest.ids.find((column) => column.name === name),
      `${name}`,
    );
  }

  number(name: string | undefined): NumberColumn {
    return found(
      this.manifest.numbers.find((column) => column.name === name),
      `${name}`,
    );
  }

  source(name: string): StoredColumn {
    return found(
      this.manifest.sources.find(({ column }) => column === name),
      name,
    );
  }

  inCells(dimension: string): boolean {
    return this.manifest.cellDimensions.includes(dimension);
  }

  dictionary(name: string): Dictionary {
    const { kind, dictionary } = this.ids(name);
    return new Dictionary(kind, found(dictionary, name), this.files, this.cached);
  }

  get rowTable(): Table {
    return found(this.manifest.rowTable, "of records");
  }

  /** A whole column of the cell table: ints for dimensions and row counts, doubles for summaries. */
  cellColumn(name: string): Promise<Int32Array | Float64Array> {
    return this.cached(`cells/${name}`, async () => {
      const value = await this.readCells(name);
      return { value, bytes: value.byteLength, free: () => free(value) };
    });
  }

  private async readCells(name: string): Promise<Int32Array | Float64Array> {
    const table = this.manifest.cellTable;
    const { pageRows, columns, groups } = table;
    // One row group, or none if there are no records.
    const rows = groups[0]?.rows ?? 0;
    const values = name === CELL_ROWS || this.inCells(name) ? new Int32Array(rows) : new Float64Array(rows);
    if (rows === 0) return values;

    const index = columns.findIndex((column) => column.name === name);
    const chunk = found(groups[0].chunks[index], name);
    const view = await this.chunks.read(table, chunk);
    const scratch = new Int32Array(pageRows);
    for (const [page, offset] of chunk.pages.entries()) {
      const out = values.subarray(page * pageRows, (page + 1) * pageRows);
      if (out instanceof Int32Array) unpackDeltas(view, offset, out);
      else decodeNumbers(view, offset, columns[index], out.length, out, scratch);
    }
    this.files.release(view);
    return values;
  }
}
