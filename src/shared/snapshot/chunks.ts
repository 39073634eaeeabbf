import { READ_AHEAD } from "../parquet/delta.ts";
import { viewOf } from "../parquet/page.ts";
import type { Chunk, Table } from "../parquet/table.ts";
import type { Files } from "./store.ts";

/** The file's footer follows its last chunk, so the read-ahead never passes its end. */
export async function readChunk(files: Files, table: Table, { offset, length }: Chunk): Promise<DataView> {
  const bytes = await files.read(table.file, { offset, length: length + READ_AHEAD });
  if (bytes.length !== length + READ_AHEAD) throw new Error(`A short read of ${table.file}`);
  return viewOf(bytes);
}
