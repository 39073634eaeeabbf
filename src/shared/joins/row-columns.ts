/** What it takes to name a table's rows by their values, on a source that has no row ids. */
import { tableKey } from "../lineage/catalog.ts";
import type { TracedStatement } from "../lineage/facts.ts";
import type { Relation } from "../lineage/scope.ts";
import {
  conjunctsOf,
  type Expression,
  expressionsOf,
  fromItemsOf,
  itemsOf,
  partsOf,
  queriesOf,
  textOf,
} from "../lineage/tree.ts";
import type { Dialect } from "../sources/dialect.ts";

/** Those that can make a difference to the statement, since a warehouse charges for each column that it reads. */
function columnsThatMatter({ tree, scope }: TracedStatement, { columns }: Relation): string[] {
  const queries = queriesOf(tree);
  const items = queries.flatMap(fromItemsOf);
  const renames =
    items.some(({ columnAliases }) => columnAliases.length > 0) ||
    queries.some((query) => query.kind === "set" || query.with?.ctes.some((cte) => cte.columns.length > 0));
  const parts = queries.flatMap(expressionsOf).flatMap(partsOf);
  const named = new Set([
    ...scope.namesOf(tree),
    ...parts.flatMap((part) => (part.kind === "column" ? part.name : [])),
    ...items.flatMap((item) => (item.kind === "join" ? scope.usingOf(item).map(({ name }) => name) : [])),
  ]);
  const found = renames ? columns : columns.filter((name) => named.has(name));
  return found.length > 0 ? found : columns.slice(0, 1);
}

/** The values by which a table's rows are numbered, each in a form that the source can sort. */
export function namingValues(statement: TracedStatement, relation: Relation, dialect: Dialect): string[] {
  const { item, cte, columns } = relation;
  const types = item.kind === "table" && !cte ? statement.catalog.types.get(tableKey(item.name)) : undefined;
  return columnsThatMatter(statement, relation).map((name) =>
    dialect.sortable(dialect.quote(name), types?.[columns.indexOf(name)] ?? ""),
  );
}

/** The conditions of WHERE that can be applied before rows are numbered, which lets the source skip partitions. */
export function ownConditions({ sql, scope }: TracedStatement, relation: Relation): string[] {
  const { select, item } = relation;
  const isOptional = fromItemsOf(select).some((join) => {
    if (join.kind !== "join" || join.type === "inner") return false;
    return itemsOf({ left: join.right, right: join.left, full: join }[join.type]).includes(item);
  });
  const isOwn = (part: Expression): boolean => {
    if (part.kind === "column") return scope.sourcesOf(part).every((source) => source.relation === relation);
    // A cast with no type stands for an alias of the select list.
    return part.kind !== "subquery" && !(part.kind === "cast" && part.type === "");
  };
  const own = isOptional ? [] : conjunctsOf(select.where).filter((condition) => partsOf(condition).every(isOwn));
  return own.map(({ span }) => `(${textOf(sql, span)})`);
}
