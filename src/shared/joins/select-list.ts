import type { TracedStatement } from "../lineage/facts.ts";
import type { Relation } from "../lineage/scope.ts";
import {
  type Call,
  type ColumnReference,
  childrenOf,
  type Expression,
  fromItemsOf,
  itemsOf,
  type Select,
  textOf,
} from "../lineage/tree.ts";
import type { Dialect } from "../sources/dialect.ts";
import { spliced } from "./splice.ts";

/** The names of the columns of FROM items that were rewritten to carry tags. */
export type Widened = Map<Relation, string[]>;

/** The author's select list. A `*` is written out, or it would take in the tags of the `widened` items. */
export function selectList(statement: TracedStatement, select: Select, widened: Widened, dialect: Dialect): string[] {
  const { quote } = dialect;
  const outputs = statement.scope.outputsOf(select);
  const texts: string[] = [];
  for (let at = 0; at < outputs.length; at++) {
    const { name, value } = outputs[at];
    const [first] = isOfStar(value) ? statement.scope.sourcesOf(value) : [];
    const { columns = [] } = first?.relation ?? {};
    // Columns that share a name can be reached only by a star.
    if (first?.index === 0 && !widened.has(first.relation) && new Set(columns).size < columns.length) {
      texts.push(`${quote(first.relation.name)}.*`);
      at += columns.length - 1;
    } else if (select.pivot && value.kind === "call") {
      texts.push(`${pivotCell(statement.sql, value, dialect)} as ${quote(name)}`);
    } else texts.push(`${valueText(statement, value, widened, dialect)} as ${quote(name)}`);
  }
  return texts;
}

function isOfStar(value: Expression): value is ColumnReference {
  return value.kind === "column" && value.span.end === 0;
}

/** The author's text, or a reference to a column for which a `*` stands. */
export function valueText(
  { sql, scope }: TracedStatement,
  value: Expression,
  widened: Widened,
  dialect: Dialect,
): string {
  if (!isOfStar(value)) return textOf(sql, value.span);
  const references = scope.sourcesOf(value).map(({ relation, index, name }) => {
    const { item } = relation;
    const column = dialect.quote(widened.get(relation)?.[index] ?? name);
    // The alias of a join hides the names of its tables.
    const isHidden = fromItemsOf(relation.select).some(
      (join) => join.kind === "join" && join.alias && itemsOf(join).includes(item),
    );
    // Outside PostgreSQL, an array's alias is the element itself.
    const isElement = item.kind === "function" && item.name === "unnest" && !dialect.rowIds;
    return relation.name && !isHidden && !isElement ? `${dialect.quote(relation.name)}.${column}` : column;
  });
  return references.length > 1 ? `coalesce(${references.join(", ")})` : references[0];
}

/** Holds for the rows of one of a PIVOT's cells. SQL Server lists the values as if they were names. */
export function pivotFilter(sql: string, filter: Expression, dialect: Dialect): string {
  const [subject, listed] = childrenOf(filter).map(({ span }) => textOf(sql, span));
  const bare = listed.replace(/^\[(.*)\]$|^"(.*)"$/s, "$1$2").replaceAll("]]", "]");
  return `${subject} = ${dialect.name === "sqlserver" ? dialect.literal(bare) : `(${listed})`}`;
}

/** The cell as an aggregate under GROUP BY, since a PIVOT would group by the tags too. */
function pivotCell(sql: string, { span, args, filter }: Call, dialect: Dialect): string {
  const only = (value: string): string =>
    `case when ${pivotFilter(sql, filter as Expression, dialect)} then ${value} end`;
  const edits = args.slice(0, 1).map((arg) => ({ span: arg.span, text: only(textOf(sql, arg.span)) }));
  const cell = args.length > 0 ? spliced(sql, span, edits) : `count(${only("1")})`;
  // There, even a count of no rows is NULL.
  return dialect.name === "databricks" ? `case when count(${only("1")}) > 0 then ${cell} end` : cell;
}
