import type { Cell } from "../grid.ts";
import type { JsonHandler, Scalar } from "./events.ts";
import { JsonText } from "./json-text.ts";

/** PostgreSQL's numeric holds far more, but nothing that is counted or measured does. */
const HUGE_EXPONENT = /[eE][-+]?0*[1-9]\d{3}/;
const HUGE_LENGTH = 400;

export function cellOf(value: Scalar): Cell {
  if (value === null) return undefined;
  if (typeof value !== "object") return String(value);
  const { number } = value;
  return number.length >= HUGE_LENGTH || (number.length > 5 && HUGE_EXPONENT.test(number)) ? number : value;
}

export interface ListReader {
  /** The depth of the cells within the member `key` of the top value, or nothing to skip it. */
  enter(key: string | undefined): number | undefined;
  cell(cell: Cell, key: string | undefined): void;
  /** A list of cells has ended. */
  end?(): void;
  /** A value stands where a list should. */
  stray(): void;
}

/** Reads lists of cells, in which anything nested is its JSON text. */
export function listHandler(reader: ListReader): JsonHandler {
  let cellDepth: number | undefined;
  let nested: JsonText | undefined;
  let nestedKey: string | undefined;
  let lists = 0;
  return {
    open(isArray: boolean, key: string | undefined, depth: number): void {
      if (depth === 1) cellDepth = reader.enter(key);
      if (nested) nested.open(isArray, key);
      else if (depth === cellDepth) [nested, nestedKey] = [new JsonText(depth, lists + 1).open(isArray), key];
    },
    scalar(value: Scalar, key: string | undefined, depth: number): void {
      if (depth === 1) cellDepth = reader.enter(key);
      if (nested) nested.scalar(value, key);
      else if (depth === cellDepth) reader.cell(cellOf(value), key);
      else if (cellDepth !== undefined) reader.stray();
    },
    close(isArray: boolean, depth: number): void {
      nested?.close(isArray);
      if (depth === nested?.depth) {
        reader.cell(nested.text, nestedKey);
        nested = undefined;
      } else if (depth + 1 === cellDepth) {
        lists++;
        reader.end?.();
      }
    },
  };
}
