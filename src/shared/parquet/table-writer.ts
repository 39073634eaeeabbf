import type { ColumnChunk, Encoding, FileMetaData, ParquetType, SchemaElement } from "hyparquet";
import { ByteWriter } from "hyparquet-writer";
import { writePageHeader } from "hyparquet-writer/src/datapage.js";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import { free } from "../free.ts";
import { type ChunkValues, PageEncoder } from "./page.ts";
import { type IdBytes, idBytesFor, plainIdsWriter, writeCountingDictionary } from "./plain-ids.ts";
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
    await this.add(values.length, this.writeEncoded(values));
  }

  /** The same for ids up to `greatest`. They are stored plain if that takes at most `leeway` times the bytes. */
  async appendIds(ids: Int32Array, greatest: number, leeway: number): Promise<void> {
    let chunk = this.writeEncoded(ids);
    const idBytes = idBytesFor(greatest);
    if (idBytes && idBytes * ids.length + 4 * greatest <= leeway * chunk.length) {
      this.out.index -= chunk.length;
      this.out.offset -= chunk.length;
      chunk = this.writePlain(ids, greatest + 1, idBytes);
    }
    await this.add(ids.length, chunk);
  }

  async finish(): Promise<Table> {
    writeMetadata(this.out, this.metadata());
    this.out.appendUint32(MAGIC);
    await this.flush();
    free(this.out);
    const { file, columns, pageRows, groups } = this;
    return { file, bytes: this.out.offset, columns, pageRows, groups };
  }

  private get nextColumn(): number {
    return (this.groups.at(-1)?.chunks.length ?? 0) % this.columns.length;
  }

  private async add(rows: number, chunk: Chunk): Promise<void> {
    if (this.nextColumn === 0) this.groups.push({ rows, chunks: [] });
    this.groups[this.groups.length - 1].chunks.push(chunk);
    await this.flush();
  }

  private writeEncoded(values: ChunkValues): Chunk {
    const column = this.columns[this.nextColumn];
    return this.writePages(this.out.offset, values.length, STORED_AS[column.type].encoding, (from, to) =>
      this.encoder.encode(this.page, column, values.subarray(from, to)),
    );
  }

  private writePlain(ids: Int32Array, size: number, idBytes: IdBytes): Chunk {
    const { out } = this;
    const { offset } = out;
    writePageHeader(out, {
      type: "DICTIONARY_PAGE",
      uncompressed_page_size: 4 * size,
      compressed_page_size: 4 * size,
      dictionary_page_header: { num_values: size, encoding: "PLAIN" },
    });
    writeCountingDictionary(out, size);
    const dictionaryBytes = out.offset - offset;
    const write = plainIdsWriter(idBytes, this.pageRows);
    const chunk = this.writePages(offset, ids.length, "RLE_DICTIONARY", (from, to) => {
      write(this.page, ids.subarray(from, to));
      return { nulls: 0, levelBytes: 0 };
    });
    return { ...chunk, dictionaryBytes };
  }

  /** The data pages of the chunk that starts at `offset`. `encode` writes some rows to `page`. */
  private writePages(
    offset: number,
    rows: number,
    encoding: Encoding,
    encode: (from: number, to: number) => { nulls: number; levelBytes: number },
  ): Chunk {
    const { out, page } = this;
    const pages: number[] = [];
    for (let from = 0; from < rows; from += this.pageRows) {
      const to = Math.min(from + this.pageRows, rows);
      page.index = 0;
      const { nulls, levelBytes } = encode(from, to);
      writePageHeader(out, {
        type: "DATA_PAGE_V2",
        uncompressed_page_size: page.index,
        compressed_page_size: page.index,
        data_page_header_v2: {
          num_values: to - from,
          num_nulls: nulls,
          num_rows: to - from,
          encoding,
          definition_levels_byte_length: levelBytes,
          repetition_levels_byte_length: 0,
          is_compressed: false,
        },
      });
      pages.push(out.offset - offset);
      out.appendBytes(page.getBytes());
    }
    return { offset, length: out.offset - offset, pages };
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
  const { dictionaryBytes = 0 } = chunk;
  return {
    file_offset: BigInt(chunk.offset),
    meta_data: {
      type,
      encodings: dictionaryBytes ? ["PLAIN", "RLE_DICTIONARY"] : [encoding],
      path_in_schema: [column.name],
      codec: "UNCOMPRESSED",
      num_values: BigInt(rows),
      total_uncompressed_size: BigInt(chunk.length),
      total_compressed_size: BigInt(chunk.length),
      data_page_offset: BigInt(chunk.offset + dictionaryBytes),
      dictionary_page_offset: dictionaryBytes ? BigInt(chunk.offset) : undefined,
    },
  };
}
