import type { ColumnChunk, Encoding, FileMetaData, ParquetType, SchemaElement } from "hyparquet";
import { ByteWriter } from "hyparquet-writer";
import { writePageHeader } from "hyparquet-writer/src/datapage.js";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import { free } from "../free.ts";
import { type ChunkValues, PageEncoder, type PageValues } from "./page.ts";
import type { Chunk, RowGroup, Table, TableColumn } from "./table.ts";

const MAGIC = 0x31524150;

const STORED_AS: Record<TableColumn["type"], { type: ParquetType; encoding: Encoding }> = {
  int: { type: "INT32", encoding: "DELTA_BINARY_PACKED" },
  double: { type: "DOUBLE", encoding: "PLAIN" },
  text: { type: "BYTE_ARRAY", encoding: "DELTA_BYTE_ARRAY" },
};

/**
 * Streams a Parquet file, one column chunk at a time. The library's own writer takes a whole row group and copies
 * it several times over; this one needs one column, and says where each page lies.
 */
export class TableWriter {
  private readonly out = new ByteWriter();
  private readonly page = new ByteWriter();
  private readonly encoder: PageEncoder;
  private readonly groups: RowGroup[] = [];

  constructor(
    private readonly file: string,
    private readonly columns: TableColumn[],
    private readonly pageRows: number,
    private readonly write: (bytes: Uint8Array) => Promise<void>,
  ) {
    this.encoder = new PageEncoder(pageRows);
    this.out.appendUint32(MAGIC);
  }

  /** Columns come in order, and the first starts a row group. */
  async append(values: ChunkValues): Promise<void> {
    if ((this.groups.at(-1)?.chunks.length ?? this.columns.length) === this.columns.length) {
      this.groups.push({ rows: values.length, chunks: [] });
    }
    const { chunks } = this.groups[this.groups.length - 1];
    const chunk: Chunk = { offset: this.out.offset, length: 0, pages: [] };
    for (let from = 0; from < values.length; from += this.pageRows) {
      const to = Math.min(from + this.pageRows, values.length);
      this.writePage(this.columns[chunks.length], values.subarray(from, to));
      chunk.pages.push(this.out.offset - this.page.index - chunk.offset);
    }
    chunk.length = this.out.offset - chunk.offset;
    chunks.push(chunk);
    await this.flush();
  }

  async finish(): Promise<Table> {
    writeMetadata(this.out, this.metadata());
    this.out.appendUint32(MAGIC);
    await this.flush();
    free(this.out);
    const { file, columns, pageRows, groups } = this;
    return { file, bytes: this.out.offset, columns, pageRows, groups };
  }

  private writePage(column: TableColumn, values: PageValues): void {
    this.page.index = 0;
    const { nulls, levelBytes } = this.encoder.encode(this.page, column, values);
    writePageHeader(this.out, {
      type: "DATA_PAGE_V2",
      uncompressed_page_size: this.page.index,
      compressed_page_size: this.page.index,
      data_page_header_v2: {
        num_values: values.length,
        num_nulls: nulls,
        num_rows: values.length,
        encoding: STORED_AS[column.type].encoding,
        definition_levels_byte_length: levelBytes,
        repetition_levels_byte_length: 0,
        is_compressed: false,
      },
    });
    this.out.appendBytes(this.page.getBytes());
  }

  private async flush(): Promise<void> {
    await this.write(this.out.getBytes());
    this.out.index = 0;
  }

  private metadata(): FileMetaData {
    const schema = this.columns.map(
      ({ name, type, optional }): SchemaElement => ({
        name,
        type: STORED_AS[type].type,
        repetition_type: optional ? "OPTIONAL" : "REQUIRED",
        converted_type: type === "text" ? "UTF8" : undefined,
      }),
    );
    return {
      version: 2,
      created_by: "islet",
      schema: [{ name: "root", num_children: schema.length }, ...schema],
      num_rows: BigInt(this.groups.reduce((rows, group) => rows + group.rows, 0)),
      row_groups: this.groups.map(({ rows, chunks }) => ({
        num_rows: BigInt(rows),
        total_byte_size: BigInt(chunks.reduce((bytes, chunk) => bytes + chunk.length, 0)),
        columns: chunks.map((chunk, index) => chunkMetadata(this.columns[index], chunk, rows)),
      })),
      metadata_length: 0,
    };
  }
}

function chunkMetadata(column: TableColumn, chunk: Chunk, rows: number): ColumnChunk {
  const { type, encoding } = STORED_AS[column.type];
  return {
    file_offset: BigInt(chunk.offset),
    meta_data: {
      type,
      encodings: [encoding],
      path_in_schema: [column.name],
      codec: "UNCOMPRESSED",
      num_values: BigInt(rows),
      total_uncompressed_size: BigInt(chunk.length),
      total_compressed_size: BigInt(chunk.length),
      data_page_offset: BigInt(chunk.offset),
    },
  };
}
