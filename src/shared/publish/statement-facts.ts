import { readCatalog } from "../lineage/catalog.ts";
import { gatherFacts, type StatementFacts } from "../lineage/facts.ts";
import type { Parsed } from "../lineage/tree.ts";
import type { ResultColumn, Source } from "../sources/source.ts";
import type { ControlEnv } from "./context.ts";

const LIMITS = { timeoutMs: 30_000 };

/** `columns` are what `source.describe` gave for the statement. */
export async function readStatement(
  env: Pick<ControlEnv, "SQL">,
  source: Source,
  sql: string,
  columns: ResultColumn[],
): Promise<StatementFacts> {
  // If the Worker is down, the call fails: taking the statement for untraced would let a wrong number through.
  const response = await env.SQL.fetch("https://sql/postgres", { method: "POST", body: sql });
  if (!response.ok) throw new Error(`The sql Worker answered ${response.status}.`);
  const parsed = (await response.json()) as Parsed;
  return gatherFacts(sql, columns, parsed, (tree) => readCatalog(source, tree, LIMITS));
}
