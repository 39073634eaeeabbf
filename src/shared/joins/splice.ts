import type { Span } from "../lineage/tree.ts";

export interface Edit {
  span: Span;
  text: string;
}

/** The text of `whole`, with edits inside it that don't overlap. */
export function spliced(sql: string, whole: Span, edits: Edit[]): string {
  let text = "";
  let at = whole.start;
  for (const { span, text: replacement } of [...edits].sort((a, b) => a.span.start - b.span.start)) {
    text += `${sql.slice(at, span.start)} ${replacement} `;
    at = span.end;
  }
  return text + sql.slice(at, whole.end);
}
