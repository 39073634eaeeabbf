import { isMapping, toPointer } from "../json-pointer.ts";
import type { Problem } from "../problems.ts";
import { readDocument, type SpecDocument } from "../spec/document.ts";
import { schemaFaults } from "../spec/faults.ts";
import { MAX_PROBLEMS } from "../spec/limits.ts";
import { pastingProblem } from "../spec/pasting.ts";
import { salvage } from "../spec/salvage.ts";
import type { Spec } from "../spec/schema.ts";
import { compile } from "./compile.ts";

export interface ParsedSpec {
  /** With `problems`, it is what remains without them: good for finding more problems, never for publishing. */
  spec?: Spec;
  problems: Problem[];
  /** Gives each problem its line, and puts them in the order of the text. */
  locate(problems: Problem[]): Problem[];
}

function capped(problems: Problem[]): Problem[] {
  if (problems.length <= MAX_PROBLEMS) return problems;
  const message = "There are more problems than are listed here. Mend these first.";
  return [...problems.slice(0, MAX_PROBLEMS - 1), { ...problems[MAX_PROBLEMS - 1], code: "schema", path: "", message }];
}

export function parseSpec(text: string): ParsedSpec {
  const document = readDocument(text);
  const parsed = checkDocument(document);
  const pasting = pastingProblem(text, parsed.problems, document.value !== undefined);
  return pasting ? { problems: [pasting], locate: parsed.locate } : parsed;
}

function checkDocument({ value, problems, lineOf }: SpecDocument): ParsedSpec {
  const locate = (found: Problem[]): Problem[] =>
    capped(
      found
        .map((problem) => ({ ...problem, line: problem.line ?? lineOf(problem.path) }))
        .sort((a, b) => a.line - b.line),
    );

  if (value === undefined) return { problems, locate };
  if (!isMapping(value)) {
    const message = `The spec is ${value === null ? "empty" : "not a mapping"}. It needs title, source, datasets and tiles.`;
    return { problems: locate([{ code: "schema", path: "", message }]), locate };
  }

  const faults = schemaFaults(value);
  const found = problems.concat(
    faults.map(({ path, message }) => ({ code: "schema", path: toPointer(path), message })),
  );
  const salvaged = found.length < MAX_PROBLEMS ? salvage(value, faults) : undefined;
  if (!salvaged) return { problems: locate(found), locate };
  if (salvaged.runnable) return { spec: salvaged.spec, problems: locate(found), locate };
  return { problems: locate(found.concat(compile(salvaged.spec, { columns: {} }).problems)), locate };
}
