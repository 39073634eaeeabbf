import { type Catalog, readCatalog } from "../../src/shared/lineage/catalog.ts";
import { gatherFacts, type StatementFacts } from "../../src/shared/lineage/facts.ts";
import { parsePostgres } from "../../src/shared/lineage/postgres/parse.ts";
import type { ResultColumn, Source } from "../../src/shared/sources/source.ts";

const LIMITS = { timeoutMs: 30_000 };

/** What `readStatement` gives, with the parser in this process. */
export async function factsOf(source: Source, sql: string): Promise<StatementFacts> {
  const columns = await source.describe(sql, LIMITS);
  return gatherFacts(sql, columns, await parsePostgres(sql), (tree) => readCatalog(source, tree, LIMITS));
}

/** The same with no database: `tables` gives each table's column names. */
export async function factsFrom(sql: string, columns: ResultColumn[], tables: Record<string, string[]>) {
  const catalog: Catalog = {
    tables: new Map(Object.entries(tables)),
    types: new Map(),
    keys: new Map(),
    aggregates: new Set(),
  };
  return gatherFacts(sql, columns, await parsePostgres(sql), async () => catalog);
}
