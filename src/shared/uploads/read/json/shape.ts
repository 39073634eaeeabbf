import type { Problem } from "../../../problems.ts";
import { LIMITS } from "../limits.ts";
import { listed, problem, quoted, tooManyColumns, unreadable } from "../messages.ts";
import { type JsonHandler, parseJson, type Scalar } from "./events.ts";
import { Members, typeOf } from "./members.ts";

/** The column of a table's row labels, as pandas names it. */
export const INDEX = "index";

export interface Shape {
  /** `keyed` and `counted` are an object of records, whose keys in the second are only 0, 1, 2 and so on. */
  layout: "records" | "keyed" | "counted" | "columns" | "split" | "rows";
  /** The keys that lead to the array of records. None if the records are at the top, bare or in an array. */
  path: string[];
  warnings: Problem[];
}

const RECORDS = 'an array of objects, as in [{"a": 1}, {"a": 2}], or one object a line';

/** Finds the records. Only a file that is one object has to be read to its end for that. */
export async function findShape(pieces: AsyncIterable<string>, wanted: string | undefined): Promise<Shape> {
  const tables = new Map<string, string[]>();
  const members = new Members();
  const path: string[] = [];
  let arrayDepth = -1;
  let topValues = 0;
  let topItem: string | undefined;
  let isTopArray = false;
  let isTopLevel = false;

  function count(type: string, key: string | undefined, depth: number): void {
    if (depth === 0 && ++topValues > 1) isTopLevel = true;
    if (depth === 1 && isTopArray) {
      topItem ??= type;
      isTopLevel = true;
    }
    members.see(type, key, depth);
  }
  const handler: JsonHandler = {
    open(isArray: boolean, key: string | undefined, depth: number): void {
      count(isArray ? "array" : "object", key, depth);
      if (depth === 0 && isArray) isTopArray = true;
      if (isTopLevel) return;
      if (arrayDepth < 0) {
        if (key !== undefined) path.splice(depth - 1, path.length, key);
        if (isArray) arrayDepth = depth;
      } else if (depth === arrayDepth + 1 && !isArray && tables.set(path.join("."), [...path]).size > LIMITS.columns) {
        throw tooManyColumns();
      }
    },
    scalar(value: Scalar, key: string | undefined, depth: number): void {
      count(typeOf(value), key, depth);
      if (depth === 0) isTopLevel = true;
    },
    close(_: boolean, depth: number): void {
      if (depth === arrayDepth) arrayDepth = -1;
      else if (depth === 0) path.length = 0;
    },
  };
  for await (const _ of parseJson(pieces, handler)) if (isTopLevel) break;
  if (isTopLevel || isTopArray) return { layout: topItem === "array" ? "rows" : "records", path: [], warnings: [] };

  // pandas describes its columns there.
  if (wanted === undefined && tables.has("data")) tables.delete("schema.fields");
  // Lists of objects may be the cells of a column, or of a record under its number.
  if (wanted === undefined && members.areNumbered) tables.clear();
  const names = [...tables.keys()];
  if (wanted !== undefined && !tables.has(wanted)) {
    throw unreadable(`The JSON has no array of objects at ${quoted(wanted)}. It has ${listed(names) || "none"}.`);
  }
  if (wanted === undefined && names.length > 1) {
    throw unreadable(
      `The JSON holds several arrays of objects: ${listed(names)}. Choose one, as in sheet=${names[0]}.`,
    );
  }
  const found = tables.get(wanted ?? names[0]);
  if (found) return { layout: "records", path: found, warnings: leftOut(members, found) };
  return shapeWithoutRecords(members);
}

function shapeWithoutRecords(members: Members): Shape {
  const { first, count, areColumns, areCounted } = members;
  const lists = first.filter(
    ({ kind, key, types }) => kind === "array" && key !== INDEX && key !== "columns" && types.has("array"),
  );
  const names = first.find(({ key, kind }) => key === "columns" && kind === "array");
  const data =
    first.find(({ key, size }) => key === "data" && size === 0) ?? (lists.length === 1 ? lists[0] : undefined);
  if (names && data) {
    return { layout: "split", path: [data.key], warnings: leftOut(members, [data.key], ["columns", INDEX]) };
  }
  if (areColumns) {
    const isPlain = first[0].isNumbered || new Set(first.flatMap(({ types }) => [...types])).size > 1;
    const message = `The JSON's outer keys, such as ${quoted(first[0].key)}, are read as columns, and its inner keys as rows.`;
    return { layout: "columns", path: [], warnings: isPlain ? [] : [problem(message)] };
  }
  if (data?.types.size === 1) return { layout: "rows", path: [data.key], warnings: leftOut(members, [data.key]) };
  const isFlat = count > 1 || !(first[0]?.types.has("array") || first[0]?.types.has("object"));
  if (count > 0 && isFlat && first.every(({ kind }) => kind === "object")) {
    return { layout: areCounted ? "counted" : "keyed", path: [], warnings: [] };
  }
  if (!first.some(({ kind }) => kind === "scalar")) {
    throw unreadable(`The JSON holds no rows, or columns of different lengths. Send ${RECORDS}.`);
  }
  const warnings = [problem("The JSON is one object with no array of objects, so it is one row.")];
  return { layout: "records", path: [], warnings };
}

function leftOut({ first }: Members, path: string[], used: string[] = []): Problem[] {
  const others = first.map(({ key }) => key).filter((key) => key !== path[0] && !used.includes(key));
  const message = `The rows are read from ${quoted(path.join("."))}. The keys beside it are left out: ${listed(others)}.`;
  return others.length > 0 ? [problem(message)] : [];
}

export function notARecord(record: number): Error {
  return unreadable(`Record ${record} is not an object. Send ${RECORDS}.`, record);
}
