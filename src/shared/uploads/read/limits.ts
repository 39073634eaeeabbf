const MB = 1024 * 1024;

/** What keeps a read within a Worker's memory and time. docs/uploads.md states each. */
export const LIMITS = {
  columns: 1000,
  /** Characters in one row, and so in one cell. */
  rowLength: 1_000_000,
  nesting: 32,
  keyLength: 1000,
  leftOutRows: 100_000,
  /** The rows among which subtotals are sought by their figures alone, and the columns that are tried. */
  outlineRows: 10_000,
  outlineColumns: 24,
  merges: 100_000,
  sheets: 200,
  cellFormats: 100_000,
  zipDirectoryBytes: MB,
  sharedStringBytes: 40 * MB,
  /** The values of a JSON file that is saved column by column. */
  jsonHeldBytes: 32 * MB,
  /** One part of a workbook, or all pages of a Parquet file. */
  unpackedBytes: 1024 * MB,
  parquetFooterBytes: 4 * MB,
  /** The current page and dictionary of the columns that are being read. */
  parquetHeldBytes: 48 * MB,
};

export function megabytes(bytes: number): string {
  return `${bytes / MB} MB`;
}
