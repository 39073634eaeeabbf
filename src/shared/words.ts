export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A count as messages write it: 1,200,000. */
export function inFigures(count: number | bigint): string {
  return count.toLocaleString("en-US");
}

export function counted(count: number, noun: string): string {
  return `${inFigures(count)} ${noun}${count === 1 ? "" : "s"}`;
}

const UNIT_MS = { day: 86_400_000, hour: 3_600_000, minute: 60_000 };

/** `in 2 hours` or `3 days ago`, in whole units. Undefined within a minute of now. */
export function relativeTime(aheadMs: number): string | undefined {
  const [unit, length] = Object.entries(UNIT_MS).find(([, ms]) => Math.abs(aheadMs) >= ms) ?? [];
  if (!unit || !length) return undefined;
  const span = counted(Math.floor(Math.abs(aheadMs) / length), unit);
  return aheadMs > 0 ? `in ${span}` : `${span} ago`;
}
