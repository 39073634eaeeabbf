import { createReadStream } from "node:fs";
import { parse } from "node:path";
import { buffer } from "node:stream/consumers";
import { valueAt } from "../../shared/json-pointer.ts";
import type { SpecFile } from "../../shared/problem-lines.ts";
import { type Problem, Refusal, refusal } from "../../shared/problems.ts";
import { readDocument } from "../../shared/spec/document.ts";
import { SLUG_PATTERN, SLUG_RULE } from "../../shared/spec/slug.ts";
import { decodeExactly, MAX_SPEC_BYTES } from "../../shared/spec/text.ts";
import { refusedHere } from "./api.ts";
import { unreadable, wrongCall } from "./failure.ts";

export interface OpenedSpec extends SpecFile {
  slug: string;
  /** Gives lines to problems that come with none, as a run's do. */
  locate(problems: Problem[]): Problem[];
}

async function readText(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: MAX_SPEC_BYTES })).catch((error: unknown) => {
    throw unreadable(path, error);
  });
  if (bytes.length > MAX_SPEC_BYTES)
    throw refusedHere(refusal(413, "too_large", `${path} is over a spec's limit of 5 MiB.`));
  const text = decodeExactly(bytes);
  if (text === undefined)
    throw refusedHere(refusal(400, "bad_request", `${path} is not UTF-8 text. Save it as UTF-8.`));
  return text;
}

/** Reads no more of the spec than its slug: the server checks the rest. */
export async function openSpec(path: string): Promise<OpenedSpec> {
  const text = await readText(path);
  const { value, problems, lineOf } = readDocument(text);
  if (value === undefined) {
    throw refusedHere(new Refusal(422, "schema", `${path} can't be read as a spec.`, problems), { path, text });
  }
  // With a slug that is wrong in the spec, the file's name gets it to the server, which says so on its line.
  const slug = [valueAt(value, ["slug"]), parse(path).name].find(
    (candidate): candidate is string => typeof candidate === "string" && SLUG_PATTERN.test(candidate),
  );
  if (slug === undefined) {
    throw wrongCall(`Neither the spec's "slug" nor the name of ${path} can be its slug. ${SLUG_RULE}`);
  }
  const locate = (found: Problem[]): Problem[] =>
    found.map((problem) => (problem.path ? { ...problem, line: lineOf(problem.path) } : problem));
  return { path, text, slug, locate };
}
