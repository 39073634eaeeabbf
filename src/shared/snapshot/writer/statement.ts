import type { Extract } from "../../model/extract.ts";
import type { Dialect } from "../../sources/dialect.ts";
import { dictionariesFromSource, type Field, type FieldPlan } from "./fields.ts";
import { carriedValue, fromStatement, statementColumn } from "./rollup.ts";

function isRanked(field: Field): boolean {
  return field.stored === "ids" && field.numberedBySource;
}

function fieldValue(field: Field, extract: Extract, dialect: Dialect): string {
  const column = statementColumn(field.column, dialect);
  if (field.stored === "number") return field.presence ? `case when ${column} is not null then 1 end` : column;
  const carried = extract.rollup ? column : carriedValue({ ...field, date: field.day }, extract, dialect);
  return isRanked(field) && !field.day ? dialect.toKey(carried, field.type) : carried;
}

/**
 * The author's statement, cut to `limit` rows and to one column for each field. A field that the source numbers
 * comes as its rank from 1.
 *
 * If such a field needs a dictionary, columns are added: part, rank, and one member for each. Part 0 is the rows,
 * and part n the members of the nth such field, ascending. One reading gives both, so that they agree even where
 * the author's SQL would not return the same rows twice. A CTE won't do: most warehouses run it for each reader.
 */
export function extractStatement(extract: Extract, plan: FieldPlan, dialect: Dialect, limit: number): string {
  const { fields, mainDate } = plan;
  const named =
    (prefix: string) =>
    (field: Field): string =>
      `${prefix}${fields.indexOf(field)}`;
  const [value, numbered, place, sent] = ["v", "n", "p", "f"].map(named);
  const list = (item: (field: Field) => string): string => fields.map(item).join(", ");
  const window = (field: Field): string => `over (order by ${dialect.nullsLast(value(field))})`;
  const number = (field: Field): string =>
    isRanked(field) ? `case when ${value(field)} is not null then dense_rank() ${window(field)} end` : value(field);

  const exactly = (field: Field, sql: string): string => (isRanked(field) ? sql : dialect.sent(sql, field.type));

  const all = `select ${list((field) => `${fieldValue(field, extract, dialect)} as ${value(field)}`)}
    ${fromStatement(extract, dialect)}`;
  const values = `(${dialect.limit(all, limit)}) as islet_values`;
  const order = mainDate && limit <= dialect.sortsUpTo ? [sent(mainDate)] : [];

  const dictionaries = dictionariesFromSource(fields);
  if (dictionaries.length === 0) {
    const rows = `select ${list((field) => `${exactly(field, number(field))} as ${sent(field)}`)} from ${values}`;
    return dialect.finish(order.length > 0 ? `${rows} order by ${order}` : rows);
  }

  // The row whose place among its equals is 0 stands for their member.
  const members = dictionaries.map(
    (field) => `${value(field)}, row_number() ${window(field)} - rank() ${window(field)} as ${place(field)}`,
  );
  const parts = Array.from({ length: dictionaries.length + 1 }, (_, part) => `select ${part} as part`);
  const byPart = (item: (field: (typeof dictionaries)[number]) => string): string =>
    `case part ${dictionaries.map((field, index) => `when ${index + 1} then ${item(field)}`).join(" ")}`;
  const records = list((field) => `case when part = 0 then ${exactly(field, numbered(field))} end as ${sent(field)}`);
  const texts = dictionaries.map((field, index) => {
    const member = field.day ? value(field) : dialect.sent(dialect.fromKey(value(field), field.type), field.type);
    return `case when part = ${index + 1} then ${member} end as m${index}`;
  });
  return dialect.finish(`select ${records}, part, ${byPart(numbered)} else 0 end as member_rank, ${texts.join(", ")}
    from (select ${list((field) => `${number(field)} as ${numbered(field)}`)}, ${members.join(", ")} from ${values}) as islet_rows
    cross join (${parts.join(" union all ")}) as islet_parts
    where ${byPart((field) => `case when ${value(field)} is not null then ${place(field)} end`)} else 0 end = 0
    order by ${["part", "member_rank", ...order].join(", ")}`);
}
