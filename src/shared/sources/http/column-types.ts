import type { ColumnType } from "../../model/column-type.ts";
import type { ResultColumn } from "../source.ts";

export type TypeNames = Record<ColumnType, string[]>;

/** `names` are in lower case, and without a length or precision. */
export function typedColumn(names: TypeNames, name: string, typeName: string): ResultColumn {
  const bare = typeName.toLowerCase().replace(/\([\d, ]*\)/, "");
  const type = (Object.keys(names) as ColumnType[]).find((each) => names[each].includes(bare)) ?? null;
  return { name, type, typeName };
}
