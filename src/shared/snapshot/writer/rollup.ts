import type { ColumnType } from "../../model/column-type.ts";
import type { Extract, ExtractDimension } from "../../model/extract.ts";
import { flagOf } from "../../model/view.ts";
import type { Dialect } from "../../sources/dialect.ts";
import { groupingStatement } from "./grouping.ts";

/** A column of the author's statement, which stands in every wrapping as `islet_statement`. */
export function statementColumn(column: string, dialect: Dialect): string {
  return `islet_statement.${dialect.quote(column)}`;
}

export function fromStatement({ sql }: Extract, dialect: Dialect): string {
  return `from (${dialect.subquery(sql)}) as islet_statement`;
}

/** A column as Islet reads it, or with `date` as its day. */
export function carriedValue(
  { column, type, date }: Pick<ExtractDimension, "column" | "type" | "date">,
  { timezone }: Extract,
  dialect: Dialect,
): string {
  const value = statementColumn(column, dialect);
  return date ? dialect.day(value, type, timezone) : dialect.carry(value, type);
}

/** The type of a value that has been carried, or read as a day. */
function carriedType(type: ColumnType, asDay: boolean = false): ColumnType {
  return type === "timestamp" || type === "timestamptz" ? (asDay ? "date" : "text") : type;
}

/** An extract whose statement returns the table's rows as they are, with the source's aggregation written out. */
export function withRollup(extract: Extract, dialect: Dialect): Extract {
  const { rollup, dimensions } = extract;
  if (!rollup) {
    if (!extract.cellsOnly) return extract;
    // Over no records the author's own cube still has its grand total, and over any it has more.
    const counted = `select islet_statement.*, count(*) over () as islet_cells ${fromStatement(extract, dialect)}`;
    return { ...extract, sql: `select * from (${counted}) as islet_counted where islet_cells > 1` };
  }

  const flags = rollup.lattice ? dimensions.map(({ key }) => flagOf(key)) : [];
  const grouping = {
    from: fromStatement(extract, dialect),
    dimensions: dimensions.map((dimension, index) => ({
      name: dimension.key,
      value: carriedValue(dimension, extract, dialect),
      type: dimension.date ? ("date" as const) : dimension.type,
      flag: flags.at(index),
    })),
    values: rollup.values.map(({ of, ...value }) => ({
      ...value,
      of,
      value: of && dialect.carry(statementColumn(of.column, dialect), of.type),
    })),
  };
  return {
    ...extract,
    sql: groupingStatement(grouping, dialect),
    dimensions: [
      ...dimensions.map(({ key, column, type, date }) => ({
        key,
        column: key,
        type: carriedType(type, date),
        date,
        origin: column,
      })),
      ...flags.map((key) => ({ key, column: key, type: "decimal" as const, date: false })),
    ],
    columns: extract.columns.map((column) => ({
      ...column,
      type: carriedType(column.type),
      origin: rollup.values.find(({ name }) => name === column.column)?.of?.column,
    })),
  };
}

/** Returns 1 if some day of the dimension holds more than one instant among rows that agree in `by`, and else 0. */
export function severalInstantsStatement(
  extract: Extract,
  dimension: ExtractDimension,
  by: ExtractDimension[],
  dialect: Dialect,
  limit: number | undefined,
): string {
  const names = by.map((_, index) => `islet_by_${index}`);
  const columns = [
    `${statementColumn(dimension.column, dialect)} as islet_instant`,
    `${carriedValue(dimension, extract, dialect)} as islet_day`,
    ...by.map((each, index) => {
      const key = dialect.toKey(carriedValue(each, extract, dialect), each.date ? "date" : each.type);
      return `${key} as ${names[index]}`;
    }),
  ];
  const days = `select ${columns.join(", ")} ${fromStatement(extract, dialect)}`;
  const groups = `select case when count(distinct islet_instant) > count(distinct islet_day) then 1 else 0 end as islet_several
    from (${limit === undefined ? days : dialect.limit(days, limit)}) as islet_days`;
  return by.length === 0
    ? groups
    : `select max(islet_several) from (${groups} group by ${names.join(", ")}) as islet_groups`;
}
