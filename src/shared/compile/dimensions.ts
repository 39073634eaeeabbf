import type { ColumnType } from "../model/column-type.ts";
import { KIND_OF } from "../model/column-type.ts";
import type { ExtractDimension } from "../model/extract.ts";
import type { Value } from "../model/query.ts";
import type { DimensionView, ValueKind } from "../model/view.ts";
import type { DimensionSpec } from "../spec/dataset-schema.ts";
import { quote } from "../suggest.ts";
import { type Column, type Columns, findColumn } from "./columns.ts";
import { toMember } from "./conditions.ts";
import type { Findings } from "./findings.ts";
import { humanise } from "./labels.ts";
import type { Declared } from "./scope.ts";

export interface CompiledDimension {
  declared: Declared;
  view: DimensionView;
  extract?: ExtractDimension;
}

const TEMPORAL: ColumnType[] = ["date", "timestamp", "timestamptz"];

function kindOf({ type }: DimensionSpec, column: Column | undefined, here: Findings): ValueKind | undefined {
  if (!column) return type === "date" ? "date" : undefined;
  const temporal = TEMPORAL.includes(column.type);
  if (type !== "date") return temporal && type === undefined ? "date" : KIND_OF[column.type];
  if (!temporal && column.type !== "text") {
    const cause = `A date dimension takes dates, timestamps or ISO date text, and ${quote(column.name)} is ${column.typeName}.`;
    here.at("type").refuse("schema", `${cause} Make it a date in the SQL, or remove "type".`);
  }
  return "date";
}

function toDomains(written: Value[], kind: ValueKind | undefined, here: Findings): Value[] {
  const members = new Set<Value>();
  for (const [index, value] of written.entries()) {
    const member = toMember(value, kind, here.at(index));
    if (member === undefined) continue;
    if (members.has(member)) here.at(index).refuse("schema", `${quote(String(value))} is listed twice. Keep one.`);
    members.add(member);
  }
  return [...members];
}

export function compileDimension(
  key: string,
  spec: DimensionSpec,
  columns: Columns,
  here: Findings,
): CompiledDimension {
  const column = findColumn(columns, key, here);
  const kind = kindOf(spec, column, here);
  const label = spec.label ?? humanise(key);
  if (spec.buckets !== undefined && kind && kind !== "date") {
    here.at("buckets").refuse("schema", `"buckets" is for dates. Give ${quote(key)} "type: date", or use "domains".`);
  }
  const domains = spec.domains && toDomains(spec.domains, kind, here.at("domains"));
  return {
    declared: { label, kind },
    view: { key, label, kind: kind ?? "text", domains, buckets: spec.buckets },
    extract: column && { key, column: column.name, type: column.type, date: kind === "date" },
  };
}
