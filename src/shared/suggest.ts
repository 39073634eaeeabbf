import { distance } from "fastest-levenshtein";

const MAX_QUOTED = 70;
const MAX_LISTED = 24;

/** An author's text, short enough for a message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

function byDistance(word: string, known: Iterable<string>): { name: string; edits: number }[] {
  const typed = word.slice(0, MAX_QUOTED).toLowerCase();
  return Array.from(known, (name) => ({ name, edits: distance(typed, name.toLowerCase()) })).sort(
    (a, b) => a.edits - b.edits,
  );
}

/** The known name of which `word` is likely a misspelling. */
export function likelyMeant(word: string, known: Iterable<string>): string | undefined {
  const [nearest] = byDistance(word, known);
  const slips = word.length < 4 ? 1 : Math.max(2, Math.floor(word.length / 3));
  return nearest && nearest.edits <= slips ? nearest.name : undefined;
}

/** A sentence that names the likely one, or else the choices with the nearest first. */
export function suggest(word: string, known: Iterable<string>): string {
  const names = [...known];
  const likely = likelyMeant(word, names);
  if (likely !== undefined) return `Did you mean ${quote(likely)}?`;
  if (names.length === 0) return "There are none to choose from.";
  const listed = byDistance(word, names).map(({ name }) => name);
  return `Use one of: ${listed.slice(0, MAX_LISTED).join(", ")}${listed.length > MAX_LISTED ? ", …" : "."}`;
}
