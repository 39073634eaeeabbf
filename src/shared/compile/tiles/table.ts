import { splitGrain } from "../../model/calendar.ts";
import type { TableTile } from "../../model/grid-view.ts";
import { MAX_BY } from "../../model/query.ts";
import type { TileSpecOf } from "../../spec/tile-schema.ts";
import { quote, suggest } from "../../suggest.ts";
import type { Findings } from "../findings.ts";
import { type DimensionUse, findDimension, type Scope } from "../scope.ts";
import { crossFilters, dataTile } from "./parts.ts";

type Shown = Pick<TableTile, "by" | "measures">;

function defaultColumns({ group }: TileSpecOf<"table">, scope: Scope): string[] {
  const dimensions = group === undefined ? [...scope.dimensions.keys()].slice(0, MAX_BY) : [];
  return [...dimensions, ...scope.measures.keys()];
}

function shownColumns(spec: TileSpecOf<"table">, scope: Scope, here: Findings): Shown & { dimensions: DimensionUse[] } {
  const group = spec.group === undefined ? undefined : findDimension(scope, spec.group, here.at("group"));
  const by = new Map(group && [[group.key, group]]);
  const measures = new Set<string>();
  const columns = spec.columns ?? defaultColumns(spec, scope);
  for (const [index, name] of columns.entries()) {
    const atColumn = here.at("columns", index);
    const { key } = splitGrain(name);
    if (scope.measures.has(name)) {
      if (measures.has(name)) atColumn.refuse("schema", `${quote(name)} is listed twice. Keep one.`);
      measures.add(name);
    } else if (!scope.dimensions.has(key)) {
      const advice = suggest(name, [...scope.dimensions.keys(), ...scope.measures.keys()]);
      atColumn.refuse("reference", `The dataset ${quote(scope.key)} declares no ${quote(name)}. ${advice}`);
    } else if (name !== group?.key && name !== spec.group) {
      const dimension = findDimension(scope, name, atColumn);
      if (by.has(key)) atColumn.refuse("schema", `A table shows ${quote(key)} once, at one grain. Keep one.`);
      else if (dimension) by.set(key, dimension);
    }
  }
  if (by.size > MAX_BY) {
    here.at("columns").refuse("schema", `A table takes up to ${MAX_BY} dimensions, and this has ${by.size}.`);
  }
  const dimensions = [...by.values()];
  return { dimensions, by: dimensions.map(({ name }) => name), measures: [...measures] };
}

/** `day:desc` sorts a table that shows `day:month`. */
function toSort(sort: string, { by, measures }: Shown, here: Findings): string | undefined {
  const colon = sort.lastIndexOf(":");
  const name = sort.slice(0, colon);
  const shown = [...by, ...measures];
  const column = shown.find((candidate) => candidate === name || splitGrain(candidate).key === name);
  if (column) return column + sort.slice(colon);
  return here.refuse("reference", `The table has no column ${quote(name)} to sort by. ${suggest(name, shown)}`);
}

export function compileTable(spec: TileSpecOf<"table">, scope: Scope, scopes: Scope[], here: Findings): TableTile {
  const { dimensions, ...shown } = shownColumns(spec, scope, here);
  return {
    type: "table",
    ...dataTile(spec, scope, 12),
    ...shown,
    sort: spec.sort === undefined ? undefined : toSort(spec.sort, shown, here.at("sort")),
    limit: spec.limit,
    other: spec.other ?? false,
    viewer: spec.viewer,
    crossFilters: crossFilters(dimensions, scopes),
  };
}
