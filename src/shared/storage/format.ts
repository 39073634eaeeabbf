/** The version of everything stored or queued outside a snapshot's own files. */
export const FORMAT = 1;

/** Guessing at what another release stored could show wrong figures, so it is an error. */
export function checkFormat<T extends { format: number }>(stored: T, what: string): T {
  if (stored.format !== FORMAT) throw new Error(`${what} has format ${stored.format}; this release reads ${FORMAT}`);
  return stored;
}
