import { type Cell, filledTexts, firstFilled, textOf } from "./grid.ts";
import { type DecimalMark, plainNumber, readNumber } from "./numbers.ts";
import { kindOf, type Profile } from "./profile.ts";

/** No member is called so. */
const SURE_WORDS =
  "grand[- ]total|(?:sub|sous)[- ]?(?:totale?s?|totaal)|(?:zwischen|gesamt|end)summe|(?:gesamt|teil)ergebnis|" +
  "total g[eé]n[eé]ral|total geral|totale complessivo|eindtotaal|小计|小計";
const WORDS = `${SURE_WORDS}|totals?|totale|totaal|totalt|sum|summe|suma|(?:ins)?gesamt|ergebnis|итого?|всего|合计|总计|合計|総計|합계`;
const TOTAL_LABEL = new RegExp(`^(?:${WORDS})(?:$|[ :(])(?<after>.*)|^(?<before>.*) (?:${WORDS}):?$`, "i");
const ONLY_LABEL = new RegExp(`^(?:${WORDS}):?$`, "i");
const SURE_LABEL = new RegExp(`^(?:${SURE_WORDS})(?:$|[ :(])`, "i");
const HAS_WORD = new RegExp(WORDS, "i");
/** As pandas labels a pivot table's margin. */
const ALL = /^(?:all(?: \p{L}+s)?|overall)$/iu;
const BALANCE =
  /^(?:(?:opening|closing|beginning|ending|starting) balance|balance (?:brought|carried)|(?:anfangs|end|schluss)?saldo|(?:alter |neuer )?kontostand|(?:ancien |nouveau )?solde)\b/i;
const MARKS = [".", ","] as const;

/** Each column's sum, under both readings of its numbers. */
export type Sums = Record<DecimalMark, number>[];

/** The row's first text if it speaks of a total, or a later cell that says nothing else. */
export function totalLabel(cells: Cell[], first: string): string | undefined {
  if (hasTotalLabel(first)) return first;
  for (let at = 1; at < cells.length; at++) {
    const cell = cells[at];
    if (typeof cell === "string" && mayBeLabel(cell) && isOnlyTotalLabel(cell)) return cell;
  }
  return undefined;
}

/** This runs for every cell of the file. The words in Latin letters start with G, S or T. */
function mayBeLabel(text: string): boolean {
  if (text.length < 5 || text.length > 14 || isDigit(text, text.length - 1)) return false;
  const letter = text.charCodeAt(0) | 32;
  return letter === 103 || letter === 115 || letter === 116;
}

/** Most rows start with a key or a date, which this spares the patterns. */
function isFigure(text: string): boolean {
  return isDigit(text, 0) && isDigit(text, text.length - 1);
}

function isDigit(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return code >= 48 && code <= 57;
}

/** "Subtotal", or "North Total" right below a row of North. */
export function isSureTotalLabel(label: string, above: Cell[]): boolean {
  const { before, after } = TOTAL_LABEL.exec(label)?.groups ?? {};
  const group = (before ?? after)?.trim();
  return SURE_LABEL.test(label) || (!!group && above.some((cell) => textOf(cell) === group));
}

export function isBalanceLabel(label: string): boolean {
  return !isFigure(label) && BALANCE.test(label);
}

export function isSummaryLabel(label: string): boolean {
  return /^(?:average|avg|mean|median|min(?:imum)?|max(?:imum)?|count):?$/i.test(label);
}

export function hasTotalLabel(label: string): boolean {
  return !isFigure(label) && (ALL.test(label) || (HAS_WORD.test(label) && TOTAL_LABEL.test(label)));
}

/** "Total", but not "Total Energies". */
export function isOnlyTotalLabel(label: string): boolean {
  return ONLY_LABEL.test(label);
}

export function sumsOf(profiles: Profile[], share = 1): Sums {
  return profiles.map((profile) => ({ ".": profile.sum(".") * share, ",": profile.sum(",") * share }));
}

/** How many of the row's numbers equal what their column has gained since `since`. Zeros prove nothing. */
export function countMatchingSums(cells: Cell[], profiles: Profile[], since: Sums = [], exact = false): number {
  return profiles.filter((profile, at) =>
    MARKS.some((mark) => {
      const sum = profile.sum(mark) - (since[at]?.[mark] ?? 0);
      // A spreadsheet adds before it rounds, so a total of decimals may be a little off.
      const slack =
        Math.abs(sum) * 1e-12 + (profile.fractional[mark] && !exact ? Math.min(Math.abs(sum) * 1e-3, 0.5) : 0);
      return sum !== 0 && Math.abs(valueIn(cells[at], mark) - sum) <= slack;
    }),
  ).length;
}

function valueIn(cell: Cell, mark: DecimalMark): number {
  if (typeof cell === "object") return Number(cell.number);
  const number = readNumber(textOf(cell));
  return number && [undefined, "either", mark].includes(number.mark) ? Number(plainNumber(number, mark)) : Number.NaN;
}

/** The row leaves empty a column of names or dates that all other rows fill. */
export function isHollow(cells: Cell[], profiles: Profile[], rows: number): boolean {
  return rows > 0 && profiles.some(({ filled, numbers }, at) => filled === rows && numbers === 0 && !textOf(cells[at]));
}

export function labelOf(cells: Cell[]): string | undefined {
  return totalLabel(cells, textOf(cells[firstFilled(cells)]));
}

/** A number before the label is a key, which may equal a sum of keys by chance. */
export function figuresOf(cells: Cell[]): Cell[] {
  const label = labelOf(cells);
  const at = cells.findIndex((cell) => textOf(cell) === label?.trim());
  return filledTexts(cells.slice(at + 1)).length > 0 ? [...cells].fill(undefined, 0, at + 1) : cells;
}

export function countKind(cells: Cell[], ...kinds: string[]): number {
  return cells.filter((cell) => textOf(cell) !== "" && kinds.includes(kindOf(cell))).length;
}
