import type { ValueKind } from "./view.ts";

/** The types that Islet can carry. `text` also stands for those that read well as text, such as uuid and enums. */
export type ColumnType = "text" | "boolean" | "decimal" | "double" | "date" | "timestamp" | "timestamptz";

/** A timestamp that is not read as a day is carried as text. */
export const KIND_OF: Record<ColumnType, ValueKind> = {
  text: "text",
  boolean: "boolean",
  decimal: "number",
  double: "number",
  date: "date",
  timestamp: "text",
  timestamptz: "text",
};
