/** Tells the notes round a table from its rows. */
import { filledTexts, firstFilled, type Row, textOf } from "./grid.ts";
import { kindOf, type Profile } from "./profile.ts";
import { hasTotalLabel } from "./totals.ts";

const NOTE_START = /^(?:[*#†©`]|(?:notes?|sources?) ?:|(?:generated|exported|printed) (?:on|at|by|from) )|:$/i;

export function mayBeNote({ cells }: Row, width: number): boolean {
  const texts = filledTexts(cells);
  const isLone = texts.length === 1 || (texts.length === 2 && texts[0].endsWith(":") && !hasTotalLabel(texts[0]));
  return isLone && width > 1 && kindOf(texts[0]) === "text";
}

/** A lone name may be a row whose other cells are empty, so a note needs one more sign. */
export function startsNotes({ cells }: Row, afterGap: boolean, profiles: Profile[]): boolean {
  const start = firstFilled(cells);
  const text = textOf(cells[start]);
  const column = profiles[start];
  const inTypedColumn = column !== undefined && column.filled > 0 && column.texts === 0;
  const isSentence = text.includes(" ") && afterGap;
  return isSentence || inTypedColumn || NOTE_START.test(text);
}
