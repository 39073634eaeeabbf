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
