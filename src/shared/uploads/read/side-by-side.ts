import { lettersOf } from "./column-range.ts";
import { type Grid, headOf, type Row, textOf } from "./grid.ts";
import { type Header, YEAR } from "./header.ts";
import { quoted, unreadable } from "./messages.ts";
import type { Profile } from "./profile.ts";

/** Longer tables are not of one length by chance. */
const SHORT_ROWS = 40;
const NAMES_A_KEY = /(?:^|[ _])(?:id|no\.?|nr\.?|code|key|year|rank|#)$/i;

interface Column {
  at: number;
  name: string;
  profile: Profile;
}

/** The survey's findings. */
interface Surveyed {
  header: Header;
  profiles: Profile[];
  rows: number;
}

/** Refuses a grid whose rows may each hold parts of two tables. */
export async function requireOneTable(grid: Grid, surveyed: Surveyed): Promise<void> {
  const { header, profiles } = surveyed;
  const columns = profiles
    .map((profile, at) => ({ at, name: header.texts[at] ?? "", profile }))
    .filter(({ name, profile }) => name || profile.filled > 0);
  let head: Promise<Row[]> | undefined;
  const sample = (): Promise<Row[]> => (head ??= headOf(grid, SHORT_ROWS, header.lastLine + 1));
  const starts = [0];
  let cause: string | undefined;
  for (let cut = 1; cut < columns.length; cut++) {
    const gap = columns.findIndex((column, at) => at > cut && column.at > columns[at - 1].at + 1);
    const [left, right] = [columns.slice(starts.at(-1), cut), columns.slice(cut, gap < 0 ? undefined : gap)];
    const found = await whyApart(left, right, surveyed, sample);
    if (found) starts.push(cut);
    cause ??= found;
  }
  if (!cause) return;
  const option = (from: number, end = columns.length): string =>
    `columns=${lettersOf(columns[from].at)}:${lettersOf(columns[end - 1].at)}`;
  const choices = starts.slice(0, 5).map((from, at) => option(from, starts[at + 1]));
  throw unreadable(
    `Another table seems to start in column ${lettersOf(columns[starts[1]].at)}, beside the first: ${cause}. ` +
      `Pass ${choices.join(" or ")} for one of them, or ${option(0)} if they are one table.`,
    header.line || undefined,
  );
}

async function whyApart(
  left: Column[],
  right: Column[],
  surveyed: Surveyed,
  sample: () => Promise<Row[]>,
): Promise<string | undefined> {
  const [leftKey, rightKey] = [left[0], right[0]];
  const hasGap = rightKey.at > left[left.length - 1].at + 1;
  const isRepeat = rightKey.name !== "" && rightKey.name === leftKey.name;
  if (!hasGap && !isRepeat && endOf(left) >= rightKey.profile.lastLine) return undefined;
  const isUnnamed = (side: Column[]): boolean => side.every(({ name }) => !name);
  if (hasGap && isUnnamed(left) !== isUnnamed(right) && (isUnnamed(left) ? left : right).length > 1) {
    return "the header names the columns of only one";
  }
  const areTables = standsAlone(left) && standsAlone(right);
  const [leftEnd, rightEnd] = [endOf(left), endOf(right)];
  if (leftEnd !== rightEnd && (hasGap || isRepeat || areTables)) {
    const shorter = leftEnd < rightEnd ? left : right;
    // Figures or remarks on the right may simply be missing from the last rows.
    const mayEnd =
      right.length > 1 ? shorter === left || isKey(rightKey) || isRepeat : shorter === left && standsAlone(left);
    const lastLine = Math.max(leftEnd, rightEnd);
    const fullness = fullnessOf(shorter, lastLine, surveyed);
    // With no gap, a few last rows that lack some cells are no sign.
    const overhang = Math.abs(leftEnd - rightEnd) / (lastLine - surveyed.header.lastLine);
    const endsApart = hasGap ? fullness >= 0.75 : fullness >= 0.95 && overhang >= 0.2;
    if (mayEnd && endsApart) return "they end on different rows";
  }
  if (!(isRepeat ? left.length > 1 && right.length > 1 : hasGap && areTables)) return undefined;
  const rows = await sample();
  const [leftKeys, rightKeys] = [leftKey, rightKey].map(({ at }) => rows.map(({ cells }) => textOf(cells[at])));
  if (leftKeys.every((key, at) => key === rightKeys[at])) return undefined;
  if (isRepeat) {
    const isTwin = hasGap ? isKey(leftKey) : areTables && left.every(({ name }, at) => name === right[at]?.name);
    return isTwin ? `each has its own ${quoted(leftKey.name)}` : undefined;
  }
  const isList = (keys: string[]): boolean => new Set(keys).size === keys.length;
  const areLists = rows.length > 1 && rows.length < SHORT_ROWS && isList(leftKeys) && isList(rightKeys);
  return areLists ? "an empty column parts them, and each has its own names and figures" : undefined;
}

function endOf(side: Column[]): number {
  return side.reduce((end, { profile }) => Math.max(end, profile.lastLine), 0);
}

function isKey({ name, profile }: Column): boolean {
  const { numbers, filled, span } = profile;
  return numbers * 2 < filled || NAMES_A_KEY.test(name) || (YEAR.test(`${span.least}`) && YEAR.test(`${span.most}`));
}

function standsAlone([key, ...rest]: Column[]): boolean {
  return isKey(key) && rest.some((column) => column.profile.numbers > 0 && !isKey(column));
}

/** The side's rows to a line up to its end, as a share of the whole's. Optional columns have holes. */
function fullnessOf(side: Column[], lastLine: number, { header, rows }: Surveyed): number {
  const filled = Math.max(...side.map(({ profile }) => profile.filled));
  return filled && filled / (endOf(side) - header.lastLine) / (rows / (lastLine - header.lastLine));
}
