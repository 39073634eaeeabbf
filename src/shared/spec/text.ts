export const MAX_SPEC_BYTES = 5 * 2 ** 20;

/** Text that encodes back to the same bytes, a byte order mark included. Undefined if they are not UTF-8. */
export function decodeExactly(bytes: ArrayBuffer | Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
