/** Tags for the rows of a table function, on a source that has no row ids. */
import type { TracedStatement } from "../lineage/facts.ts";
import type { Relation } from "../lineage/scope.ts";
import { childrenOf, expressionsOf, partsOf, type TableFunction, textOf } from "../lineage/tree.ts";
import type { Dialect } from "../sources/dialect.ts";
import { Unprobeable } from "./route.ts";

/** The place of the column that tells the rows of one call apart, where a function has one. */
const POSITIONS = new Map(
  Object.entries({ flatten: 2, split_to_table: 1, strtok_split_to_table: 1, posexplode: 0, posexplode_outer: 0 }),
);
const LATERAL = /^lateral\b/i;
const LATERAL_VIEW = /^lateral\s+view(\s+outer\b)?/i;

/** The FROM item to write in the function's place, and the tag of its rows. `name` is free for a new column. */
export function functionRows(
  statement: TracedStatement,
  relation: Relation,
  dialect: Dialect,
  name: string,
): { text: string; tag: string } {
  const { quote, asText } = dialect;
  const item = relation.item as TableFunction;
  const text = textOf(statement.sql, item.span);
  const position = POSITIONS.get(item.name);
  if (position !== undefined) {
    const column = `${item.alias ? `${quote(item.alias)}.` : ""}${quote(relation.columns[position])}`;
    // A path holds keys, which may hold the marks that part tags.
    return { text, tag: asText(item.name === "flatten" ? `hex_encode(${column})` : column) };
  }
  if (item.name === "unnest") {
    if (item.ordinality) return { text, tag: asText(quote(relation.columns[1])) };
    return { text: `${text} ${dialect.name === "redshift" ? "at" : "with offset as"} ${name}`, tag: asText(name) };
  }
  const view = LATERAL_VIEW.exec(text)?.[0];
  if (view) return { text: numberedView(statement.sql, item, view, name, dialect), tag: asText(name) };

  // APPLY stands outside the item, where LATERAL is a part of it.
  const readsRows = item.calls.flatMap(partsOf).some(({ kind }) => kind === "column");
  const lateral = LATERAL.test(text) || (readsRows && dialect.name !== "sqlserver") ? "lateral " : "";
  const columns = columnsRead(statement, relation).map(quote);
  const number = dialect.rowName(columns.length > 0 ? columns : ["(select 1)"]);
  const rows = `(select *, ${number} as ${name} from ${text.replace(LATERAL, "")})`;
  return { text: `${lateral}${rows} as ${quote(relation.name)}`, tag: name };
}

function numberedView(sql: string, item: TableFunction, view: string, name: string, { quote }: Dialect): string {
  const [, kind, outer = ""] = /^(explode|inline)(_outer)?$/.exec(item.name) ?? [];
  if (!kind) throw new Unprobeable(`the rows of ${item.name}() in a LATERAL VIEW have no positions`);
  const numbered = `${view} posexplode${outer}(${textOf(sql, childrenOf(item.calls[0])[0].span)})`;
  const [alias, columns] = [quote(item.alias ?? name), item.columnAliases.map(quote).join(", ")];
  if (kind === "explode") return `${numbered} ${alias} as ${name}, ${columns}`;
  return `${numbered} ${name}_all as ${name}, ${name}_one
    lateral view inline(array(${name}_one)) ${alias}${columns && ` as ${columns}`}`;
}

/** A function's columns may be known only by the statement's use of them. */
function columnsRead({ scope }: TracedStatement, relation: Relation): string[] {
  const parts = scope.queries.flatMap(expressionsOf).flatMap(partsOf);
  const sources = parts.flatMap((part) => (part.kind === "column" ? scope.sourcesOf(part) : []));
  const read = sources.filter((source) => source.relation === relation).map(({ name }) => name);
  return [...new Set([...relation.item.columnAliases, ...read])];
}
