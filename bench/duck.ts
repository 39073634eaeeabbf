import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import type { Value } from "../src/shared/model/query.ts";

export type Rows = Record<string, Value>[];

const SETTINGS = { threads: "2", autoinstall_known_extensions: "false", autoload_known_extensions: "false" };

/** Native DuckDB, in memory. */
export class Duck {
  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
  ) {}

  static async open(statement: string): Promise<Duck> {
    const instance = await DuckDBInstance.create(":memory:", SETTINGS);
    const duck = new Duck(instance, await instance.connect());
    await duck.run(statement);
    return duck;
  }

  async run(sql: string): Promise<Rows> {
    return (await this.connection.runAndReadAll(sql)).getRowObjectsJson() as Rows;
  }

  close(): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }
}

export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}
