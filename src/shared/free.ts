/**
 * Gives the arrays' whole buffers back at once, and leaves every view of them empty. Left to the collector, up to
 * 64 MB of dead buffers would pile up, and a Worker has 128.
 */
export function free(...arrays: { buffer: ArrayBufferLike }[]): void {
  for (const { buffer } of arrays) (buffer as ArrayBuffer).transfer(0);
}
