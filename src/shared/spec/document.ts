import { LineCounter } from "yaml";
import { fromPointer, toPointer } from "../json-pointer.ts";
import type { Problem } from "../problems.ts";
import { YAML_LIMITS } from "./limits.ts";
import { withoutFence } from "./pasting.ts";
import { type Place, toData } from "./yaml-data.ts";
import { parseYaml, pastLimit, Unreadable, unreadable } from "./yaml-syntax.ts";

export interface SpecDocument {
  /** Undefined if the text could not be read. */
  value: unknown;
  problems: Problem[];
  /** The line of a JSON pointer, or of its nearest ancestor that the text has. */
  lineOf(pointer: string): number;
}

/** Drops a byte order mark and a fence, and makes every line end with LF, noting where each line starts. */
function normalise(source: string, lines: LineCounter): string {
  lines.addNewLine(0);
  const ends = /\r\n?|\n/g;
  for (let count = 0; ends.test(source); count++) {
    if (count === YAML_LIMITS.lines) throw pastLimit(0, YAML_LIMITS.lines, "lines");
  }
  const text = withoutFence(source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"));
  for (const end of text.matchAll(/\n/g)) lines.addNewLine(end.index + 1);
  const nul = text.indexOf("\0");
  if (nul >= 0) throw unreadable(nul, "The spec holds a NUL byte, as UTF-16 does. Save it as UTF-8.");
  return text;
}

function offsetOf(root: Place, pointer: string): number {
  let place = root;
  for (const step of fromPointer(pointer)) {
    const child = place.children?.get(step);
    if (!child) break;
    place = child;
  }
  return place.offset;
}

/** YAML 1.2 or JSON as plain data, before the schema has seen it. */
export function readDocument(source: string): SpecDocument {
  const lines = new LineCounter();
  const problem = (path: string, offset: number, message: string): Problem => ({
    code: "schema",
    path,
    message,
    line: lines.linePos(offset).line,
  });
  try {
    const { value, place, faults } = toData(parseYaml(normalise(source, lines)));
    return {
      value,
      problems: faults.map(({ path, offset, message }) => problem(toPointer(path), offset, message)),
      lineOf: (pointer) => lines.linePos(offsetOf(place, pointer)).line,
    };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    // The first fault on a line tends to cause the others.
    const problems = error.faults
      .map(({ offset, message }) => problem("", offset, message))
      .filter(({ line }, index, all) => all.findIndex((other) => other.line === line) === index);
    return { value: undefined, problems, lineOf: () => 1 };
  }
}
