import { loadModule, parseSync, scanSync } from "libpg-query";
import { MAX_CHARACTERS, MAX_TOKENS, TOO_DEEP } from "../limits.ts";
import { type Parsed, type Query, Untraceable } from "../tree.ts";
import { readQuery } from "./queries.ts";
import { Tokens } from "./tokens.ts";

/** Near enough to count by, since an exact scan takes the very memory that the limit guards. A ruled line is one. */
const ROUGH_TOKEN = /[\p{L}\p{N}_]+|([-=*#])\1+|\S/gu;

/** Never throws. After a trap, the library starts a fresh instance of the parser. */
export async function parsePostgres(sql: string): Promise<Parsed> {
  if (sql.length > MAX_CHARACTERS) {
    return { untraced: `it is longer than ${MAX_CHARACTERS.toLocaleString("en-US")} characters` };
  }
  if ((sql.match(ROUGH_TOKEN)?.length ?? 0) > MAX_TOKENS) {
    return { untraced: `it has more than ${MAX_TOKENS.toLocaleString("en-US")} words and marks` };
  }
  await loadModule();
  try {
    return { tree: readStatement(sql) };
  } catch (error) {
    const { message } = error as Error;
    if (error instanceof Untraceable) return { untraced: message };
    return {
      untraced: message.includes("stack depth") ? TOO_DEEP : `the parser can't read it (${message.slice(0, 200)})`,
    };
  }
}

function readStatement(sql: string): Query {
  const tokens = new Tokens(sql, scanSync(sql).tokens);
  const { stmts = [] } = parseSync(sql);
  const statement = stmts.length === 1 ? stmts[0].stmt : undefined;
  if (!statement || !("SelectStmt" in statement)) throw new Untraceable("it is not one query");
  const context = { tokens, depth: 0, budget: { expressions: MAX_CHARACTERS }, windows: [], readQuery };
  return readQuery(statement.SelectStmt, tokens.statement, context);
}
