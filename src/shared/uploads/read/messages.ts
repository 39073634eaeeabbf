import { type Problem, Refusal } from "../../problems.ts";
import { inFigures } from "../../words.ts";
import { LIMITS } from "./limits.ts";

const QUOTED_LENGTH = 60;

export function problem(message: string, line?: number): Problem {
  return { code: "upload", path: "", message, ...(line === undefined ? {} : { line }) };
}

export function unreadable(message: string, line?: number): Refusal {
  return new Refusal(422, "upload", message, [problem(message, line)]);
}

/** A library's failure on the file's bytes, as a refusal. */
export function damaged(kind: string, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  return unreadable(`The ${kind} is damaged or cut short (${(error as Error).message}). Save it again.`);
}

export function tooManyColumns(): Refusal {
  return unreadable(`The table has more than ${inFigures(LIMITS.columns)} columns, which is the limit.`);
}

export function rowTooLong(unit: string, line: number, hint = ""): Refusal {
  const limit = `the limit of ${inFigures(LIMITS.rowLength)} characters for one row`;
  return unreadable(`The text at ${unit} ${line} passes ${limit}.${hint}`, line);
}

/** Follows what is said of the first of `count` rows. */
export function othersToo(count: number): string {
  return count > 1 ? ` The same goes for ${inFigures(count - 1)} more.` : "";
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}…` : text);
}

export function listed(names: string[]): string {
  return names.slice(0, 10).map(quoted).join(", ") + (names.length > 10 ? ", …" : "");
}
