import { AsyncDuckDB, type AsyncDuckDBConnection, VoidLogger } from "@duckdb/duckdb-wasm";
import { Table, Utf8, vectorFromArray } from "apache-arrow";
import { gunzip } from "../../shared/island/gzip.ts";
import { DUCKDB_ASSETS } from "../../shared/page/assets.ts";
import type { RecordColumn } from "../../shared/rows/records.ts";
import { columnType } from "./column-type.ts";

export const MAX_ROWS = 1000;
export const MAX_COLUMNS = 100;
export const MAX_CELL_LENGTH = 1000;

const NO_EXTENSIONS = "SET autoinstall_known_extensions = false; SET autoload_known_extensions = false";
const LOCK = "SET memory_limit = '1GB'; SET enable_external_access = false; SET lock_configuration = true";

export interface Column {
  name: string;
  type: string;
}

export interface Grid {
  columns: Column[];
  /** Up to one row, and one character in a cell, past the limits: that tells of more. */
  rows: (string | null)[][];
}

/** Object URLs: a sandboxed page has no origin, so it may start a worker from nowhere else. */
export type Program = Record<keyof typeof DUCKDB_ASSETS, string>;

async function download(name: string): Promise<Uint8Array> {
  const response = await fetch(`/assets/${name}`);
  if (!response.ok) throw new Error(`The server answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

export async function downloadProgram(): Promise<Program> {
  const [module, worker] = await Promise.all([
    download(DUCKDB_ASSETS.module).then(gunzip),
    download(DUCKDB_ASSETS.worker),
  ]);
  const urlOf = (bytes: Uint8Array, type: string): string =>
    URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>], { type }));
  return { module: urlOf(module, "application/wasm"), worker: urlOf(worker, "text/javascript") };
}

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** DuckDB in a worker, with no extensions, files or network. Aborting `lifetime` ends it, whatever it is doing. */
export class Database {
  readonly tables = new Map<string, Column[]>();

  private constructor(private readonly connection: AsyncDuckDBConnection) {}

  static async start(program: Program, tables: Map<string, RecordColumn[]>, lifetime: AbortSignal): Promise<Database> {
    lifetime.throwIfAborted();
    const worker = new Worker(program.worker);
    lifetime.addEventListener("abort", () => worker.terminate());
    const engine = new AsyncDuckDB(new VoidLogger(), worker);
    await engine.instantiate(program.module);
    const database = new Database(await engine.connect());
    await database.connection.query(NO_EXTENSIONS);
    for (const [name, columns] of tables) await database.insert(name, columns);
    await database.connection.query(LOCK);
    return database;
  }

  /** DuckDB writes each value as text itself, so that none passes through a double. */
  async select(sql: string): Promise<Grid> {
    // `query` takes one statement that only reads, so the tables stay as they were loaded.
    const source = `query('${sql.replaceAll("'", "''")}')`;
    const described = await this.connection.query(`DESCRIBE FROM ${source}`);
    const columns = described.toArray().map((row) => ({ name: row.column_name, type: row.column_type }));
    const shown = columns.slice(0, MAX_COLUMNS);
    const cells = shown.map((_, place) => `substr(#${place + 1}::VARCHAR, 1, ${MAX_CELL_LENGTH + 1}) AS c${place}`);
    const result = await this.connection.query(`SELECT ${cells} FROM ${source} LIMIT ${MAX_ROWS + 1}`);
    return { columns, rows: result.toArray().map((row) => row.toArray()) };
  }

  /** Values go in as text and are cast there, which keeps every digit of a decimal. */
  private async insert(name: string, records: RecordColumn[]): Promise<void> {
    const texts = records.map(({ values }) => values.map((value) => (value === null ? null : String(value))));
    const vectors = texts.map((values, place) => [`c${place}`, vectorFromArray(values, new Utf8())]);
    await this.connection.insertArrowTable(new Table(Object.fromEntries(vectors)), { name: "_text" });
    const columns = records.map((column) => ({ name: column.name, type: columnType(column) }));
    const casts = columns.map(({ name, type }, place) => `c${place}::${type} AS ${quoted(name)}`);
    await this.connection.query(`CREATE TABLE ${quoted(name)} AS SELECT ${casts} FROM _text; DROP TABLE _text`);
    this.tables.set(name, columns);
  }
}
