import { micromark } from "micromark";
import type { TextTile } from "../../model/view.ts";
import type { TileSpecOf } from "../../spec/tile-schema.ts";
import { inFigures } from "../../words.ts";
import type { Findings } from "../findings.ts";

// Emphasis, links and nested lists take quadratic time or worse to parse.
const MAX_CHARACTERS = 20_000;
const MAX_MARKS = 1000;
const MAX_NESTING = 12;
const DEEP_NESTING = new RegExp(`^(?:[ \\t]*(?:>|(?:[-+*]|\\d+[.)])[ \\t])){${MAX_NESTING + 1}}`, "m");

function excess(body: string, earlier: string): string | undefined {
  const page = earlier + body;
  const over = (limit: number): string => `The text tiles together have more than ${inFigures(limit)}`;
  if (page.length > MAX_CHARACTERS) return `${over(MAX_CHARACTERS)} characters.`;
  if (page.split(/[*_[\r\n]/).length - 1 > MAX_MARKS) return `${over(MAX_MARKS)} line breaks and marks (*, _ and [).`;
  return DEEP_NESTING.test(body) ? `This text nests lists and quotes more than ${MAX_NESTING} deep.` : undefined;
}

/** `earlier` is the Markdown of the page's earlier text tiles. */
export function compileText(spec: TileSpecOf<"text">, earlier: string, here: Findings): TextTile | undefined {
  const cause = excess(spec.body, earlier);
  if (cause) return here.at("body").refuse("schema", `${cause} That is the limit: use fewer.`);
  // By default micromark escapes raw HTML, and empties links that are not to a safe protocol.
  return { type: "text", w: spec.w ?? 12, title: spec.title, html: micromark(spec.body) };
}
