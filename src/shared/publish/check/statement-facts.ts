import type { ControlEnv } from "../../control/context.ts";
import type { StatementFacts } from "../../lineage/facts.ts";
import { readFacts } from "../../lineage/read-facts.ts";
import type { Parsed } from "../../lineage/tree.ts";
import type { ResultColumn, Source } from "../../sources/source.ts";

/** `columns` are what `source.describe` gave for the statement. */
export async function readStatement(
  env: Pick<ControlEnv, "SQL" | "WAREHOUSE_SQL">,
  source: Source,
  sql: string,
  columns: ResultColumn[],
): Promise<StatementFacts> {
  const { name } = source.dialect;
  const parser = name === "postgres" ? env.SQL : env.WAREHOUSE_SQL;
  // If the Worker is down, the call fails: taking the statement for untraced would let a wrong number through.
  const response = await parser.fetch(`https://sql/${name}`, { method: "POST", body: sql });
  if (!response.ok) throw new Error(`The parser's Worker answered ${response.status}.`);
  return readFacts(source, sql, columns, (await response.json()) as Parsed);
}
