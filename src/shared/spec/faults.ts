import { z } from "zod";
import { isMapping, type Path, toPointer, valueAt } from "../json-pointer.ts";
import { likelyMeant, quote, suggest } from "../suggest.ts";
import { inFigures } from "../words.ts";
import { MAX_PROBLEMS } from "./limits.ts";
import { specSchema } from "./schema.ts";

export interface SchemaFault {
  path: Path;
  message: string;
  /** An unknown key, with the absent key that was likely meant. */
  unknownKey?: { meant: string | undefined };
  /** The keys, at `path` or below it, of which one is wanted. */
  missing?: Path[];
  /** Only the name of this entry is wrong. */
  badName?: boolean;
}

const EXPECTED: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list, such as [a, b]",
  object: "a mapping, such as {} or {key: value}",
  record: "a mapping of names to their settings",
};

function describe(value: unknown): string {
  if (value === null) return "nothing";
  if (typeof value === "string") return `the text ${quote(value)}`;
  if (Array.isArray(value)) return "a list";
  return isMapping(value) ? "a mapping" : String(value);
}

function notAChoice(value: unknown, choices: unknown[]): string {
  const known = choices.map(String);
  if (value === undefined) return `Use one of: ${known.join(", ")}.`;
  if (known.length === 1) return `The only value allowed is ${known[0]}, but this is ${describe(value)}.`;
  const shown = typeof value === "string" ? quote(value) : describe(value);
  return `Found ${shown}, which is not one of the choices. ${suggest(String(typeof value === "object" ? "" : value), known)}`;
}

function outOfBounds(input: unknown, side: "least" | "most", limit: number | bigint): string {
  const amount = inFigures(limit);
  if (input === "") return "This is empty. Write something, or remove the key.";
  if (typeof input === "string") return `This has ${inFigures(input.length)} characters. Use at ${side} ${amount}.`;
  if (Array.isArray(input)) return `This list has ${input.length} entries. Give it at ${side} ${amount}.`;
  return `This is ${input}. Use at ${side} ${amount}.`;
}

/** Words for the issues that the schema has none of its own for. For unknown keys, it lists the known ones. */
function explain(issue: z.core.$ZodRawIssue): string | undefined {
  const { input } = issue;
  switch (issue.code) {
    case "invalid_type": {
      const expected = EXPECTED[issue.expected] ?? issue.expected;
      if (input === undefined) return `Add it as ${expected}.`;
      const quotable = issue.expected === "string" && typeof input !== "object";
      return `Expected ${expected}, but found ${describe(input)}.${quotable ? " Put it in quotes." : ""}`;
    }
    case "invalid_value":
      return notAChoice(input, issue.values);
    case "invalid_union":
      return Array.isArray(issue.options) ? notAChoice(valueAt(input, ["type"]), issue.options) : undefined;
    case "too_small":
      return outOfBounds(input, "least", issue.minimum);
    case "too_big":
      return outOfBounds(input, "most", issue.maximum);
    case "unrecognized_keys":
      return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape).join(" ") : undefined;
    default:
      return undefined;
  }
}

function unknownKey(document: unknown, parent: Path, key: string, known: string[]): SchemaFault {
  const likely = likelyMeant(key, known);
  const meant = likely !== undefined && valueAt(document, [...parent, likely]) === undefined ? likely : undefined;
  const advice = key === "<<" ? "YAML 1.2 has no merge keys: write the keys out." : suggest(key, known);
  return { path: [...parent, key], message: `Unknown key ${quote(key)}. ${advice}`, unknownKey: { meant } };
}

function toFaults(document: unknown, issue: z.core.$ZodIssue): SchemaFault[] {
  const { path, message } = issue;
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => unknownKey(document, path, key, message.split(" ")));
  }
  if (issue.code === "custom") {
    const missing = issue.params?.missing?.map((key: string) => [...path, key]);
    return [{ path, message, missing, badName: issue.params?.badName }];
  }
  if (valueAt(document, path) !== undefined) return [{ path, message }];
  return [{ path, message: `${quote(String(path.at(-1)))} is missing. ${message}`, missing: [path] }];
}

/** What the schema finds wrong with a document: all of it, or more than an answer lists. */
export function schemaFaults(document: unknown): SchemaFault[] {
  const issues = specSchema.safeParse(document, { error: explain }).error?.issues.slice(0, 2 * MAX_PROBLEMS) ?? [];
  // zod checks the length of a value even after it has found it to be of the wrong type.
  const wrongType = new Set(issues.filter(({ code }) => code === "invalid_type").map(({ path }) => toPointer(path)));
  const faults = issues
    .filter((issue) => issue.code === "invalid_type" || !wrongType.has(toPointer(issue.path)))
    .flatMap((issue) => toFaults(document, issue));
  // A misspelt key is one mistake, not an unknown key and a missing one.
  const misspelt = new Set(
    faults.flatMap(({ path, unknownKey }) => (unknownKey?.meant ? [path.with(-1, unknownKey.meant).join("/")] : [])),
  );
  return faults.filter(({ missing }) => !missing?.some((path) => misspelt.has(path.join("/"))));
}
