/** Where each page of a Parquet file lies, so that readers need neither its footer nor its page headers. */
export interface Table {
  file: string;
  bytes: number;
  columns: TableColumn[];
  /** Every page but a group's last holds this many rows. */
  pageRows: number;
  groups: RowGroup[];
}

export interface TableColumn {
  name: string;
  type: "int" | "double" | "text";
  /** May hold NULL, which is NaN in memory. Never for text. */
  optional: boolean;
}

export interface RowGroup {
  rows: number;
  /** One for each column. A chunk is the unit of reading and of caching. */
  chunks: Chunk[];
}

export interface Chunk {
  offset: number;
  length: number;
  /** Where each page's content starts within the chunk. */
  pages: number[];
  /** If its pages are plain ids: the length of the dictionary that it starts with. */
  dictionaryBytes?: number;
}
