import { tooLarge } from "./budgets.ts";

/** What an array of this many bytes takes from a workspace. */
export function aligned(bytes: number): number {
  return Math.ceil(bytes / 8) * 8;
}

/** Hands out zeroed arrays, and takes back at once all that came after a mark. */
export class Stack {
  used = 0;

  constructor(
    /** Throws unless that many more bytes fit. */
    private readonly check: (bytes: number) => void,
    private readonly place: (bytes: number) => [ArrayBuffer, number],
  ) {}

  ints(length: number): Int32Array {
    return new Int32Array(...this.claim(4 * length), length).fill(0);
  }

  floats(length: number, value: number = 0): Float64Array {
    return new Float64Array(...this.claim(8 * length), length).fill(value);
  }

  /** Counts memory that is held elsewhere, such as strings. */
  count(bytes: number): void {
    this.used += this.admit(bytes);
  }

  private claim(bytes: number): [ArrayBuffer, number] {
    const taken = this.admit(bytes);
    const place = this.place(taken);
    this.used += taken;
    return place;
  }

  private admit(bytes: number): number {
    this.check(aligned(bytes));
    return aligned(bytes);
  }
}

/**
 * The memory of one request. Scans reuse one buffer, since garbage counts against a Worker's 128 MB until it is
 * collected. Without a buffer, arrays are allocated as they are asked for, which suits a request that needs little.
 */
export class Workspace {
  peakBytes = 0;
  /** For what outlives a pass: groups and their figures. It grows from the buffer's start. */
  readonly state: Stack = new Stack(
    (bytes) => this.check(bytes),
    (bytes) => this.place(bytes, this.state.used),
  );
  /** For one pass. It grows from the buffer's end. */
  readonly scratch: Stack = new Stack(
    (bytes) => this.check(bytes),
    (bytes) => this.place(bytes, this.bytes - this.scratch.used - bytes),
  );

  constructor(
    readonly bytes: number,
    /** The most that one step of one query takes at once. Larger steps are split into more passes. */
    readonly stepBytes: number,
    private readonly buffer?: ArrayBuffer,
  ) {}

  get free(): number {
    return this.bytes - this.state.used - this.scratch.used;
  }

  private check(bytes: number): void {
    if (bytes > this.free) throw tooLarge("This request needs more memory than a scan may have.");
    this.peakBytes = Math.max(this.peakBytes, this.bytes - this.free + bytes);
  }

  private place(bytes: number, offset: number): [ArrayBuffer, number] {
    return this.buffer ? [this.buffer, offset] : [new ArrayBuffer(bytes), 0];
  }
}
