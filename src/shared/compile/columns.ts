import type { ColumnType } from "../model/column-type.ts";
import type { Aggregate } from "../model/view.ts";
import { castToCarry, inSql, withoutCollation } from "../sources/casts.ts";
import type { ResultColumn } from "../sources/source.ts";
import { quote, suggest } from "../suggest.ts";
import type { Findings } from "./findings.ts";

export type Column = ResultColumn & { type: ColumnType };

/** A statement's result columns; undefined if it failed, and then nothing is said about them. */
export type Columns = ResultColumn[] | undefined;

export function columnsNamed(columns: Columns, name: string): ResultColumn[] {
  return (columns ?? []).filter((column) => column.name.toLowerCase() === name.toLowerCase());
}

/** Islet compares text by code point. Where the source would not, the same aggregate would give another figure. */
export function checkComparison(column: Column, agg: Aggregate, here: Findings): void {
  const { name, typeName, compares } = column;
  if (!compares || agg === "count" || (compares === "enum" && agg === "count_distinct")) return;
  const [written, plain] = [inSql(column), withoutCollation(column)];
  const remedy =
    compares === "enum"
      ? `has an order of its own. Select its place, array_position(enum_range(${written}), ${written}), or ${plain}.`
      : `ignores letter case. Select lower(${column.dialect ? plain : written}) for that, or ${plain} to tell the cases apart.`;
  here.refuse(
    "sql",
    `${agg} compares text by code point, and the column ${quote(name)} is ${typeName}, which ${remedy}`,
  );
}

/** The one column of that name in any letter case, if Islet can carry it. */
export function findColumn(columns: Columns, name: string, here: Findings): Column | undefined {
  if (!columns) return undefined;
  const candidates = columnsNamed(columns, name);
  if (candidates.length === 0) {
    const known = columns.map((column) => column.name);
    return here.refuse("reference", `The statement returns no column ${quote(name)}. ${suggest(name, known)}`);
  }
  if (candidates.length > 1) {
    const names = candidates.slice(0, 4).map((column) => quote(column.name));
    return here.refuse(
      "reference",
      `${quote(name)} matches the columns ${names.join(" and ")}. Rename one in the SQL.`,
    );
  }
  const [{ type, ...column }] = candidates;
  if (type !== null) return { ...column, type };
  const cause = `The column ${quote(column.name)} has the type ${column.typeName}, which Islet can't carry.`;
  return here.refuse("sql", `${cause} Cast it in the SQL: ${castToCarry(column)} as ${inSql(column)}`);
}
