import { free } from "../free.ts";
import { refusal } from "../problems.ts";
import { type KeptColumns, keptColumns } from "./kept-columns.ts";
import { Workspace } from "./workspace.ts";

/** Enough for 200 readers who open a cold page at once. Each holds its parsed query meanwhile. */
const MAX_WAITING = 250;
const LEASE_MS = 15_000;
const POLL_MS = 500;

export interface Lease {
  workspace: Workspace;
  /** Only for the one who has waited its turn, and only while there is room for them. */
  kept?: KeptColumns;
  /** Says that the holder is still at work. Throws if the lease has expired. */
  renew(): void;
}

export interface ScanOptions {
  bytes?: number;
  stepBytes?: number;
  keptBytes?: number;
  /** False while other work needs the memory of the kept columns. */
  mayKeep?(): boolean;
}

interface Waiter {
  wake(): void;
}

/**
 * Lends one buffer to one scan at a time, in order of arrival. workerd may end a request at any await, without
 * running its `finally`. So a lease expires, and a waiter who doesn't come for its turn is passed over.
 */
export class ScanQueue {
  /** The most that any request has held. */
  peakBytes = 0;
  private readonly bytes: number;
  private readonly stepBytes: number;
  private readonly kept: KeptColumns;
  private readonly mayKeep: () => boolean;
  private buffer: ArrayBuffer | undefined;
  private holder: { expires: number } | undefined;
  private freeSince = 0;
  private readonly waiting: Waiter[] = [];

  constructor({
    bytes = 32 * 2 ** 20,
    stepBytes = 0.7 * bytes,
    keptBytes = 0.625 * bytes,
    mayKeep = (): boolean => true,
  }: ScanOptions = {}) {
    this.bytes = bytes;
    this.stepBytes = Math.floor(stepBytes);
    this.kept = keptColumns(Math.ceil(keptBytes));
    this.mayKeep = mayKeep;
  }

  /** For work that needs little memory, and so need not wait. */
  async runAtOnce<T>(work: (lease: Lease) => Promise<T>): Promise<T> {
    return this.track({ workspace: new Workspace(this.bytes, this.stepBytes), renew: (): void => {} }, work);
  }

  async run<T>(work: (lease: Lease) => Promise<T>): Promise<T> {
    const holder = await this.takeTurn();
    this.buffer ??= new ArrayBuffer(this.bytes);
    const renew = (): void => {
      if (this.holder !== holder) throw refusal(429, "busy", "This query stalled and lost its turn. Try again.");
      holder.expires = Date.now() + LEASE_MS;
    };
    try {
      const workspace = new Workspace(this.bytes, this.stepBytes, this.buffer);
      return await this.track({ workspace, kept: this.mayKeep() ? this.kept : undefined, renew }, work);
    } finally {
      if (this.holder === holder) this.release();
    }
  }

  /** Frees the kept columns if their memory is needed. A scan that is running has them until it ends. */
  makeRoom(): void {
    if (!this.holder && !this.mayKeep()) this.kept.clear();
  }

  /** For a queue that is used once. No scan may be running. */
  dispose(): void {
    if (this.buffer) free({ buffer: this.buffer });
    this.buffer = undefined;
    this.kept.clear();
  }

  private async track<T>(lease: Lease, work: (lease: Lease) => Promise<T>): Promise<T> {
    try {
      return await work(lease);
    } finally {
      this.peakBytes = Math.max(this.peakBytes, lease.workspace.peakBytes);
    }
  }

  private async takeTurn(): Promise<{ expires: number }> {
    if (this.waiting.length >= MAX_WAITING)
      throw refusal(429, "busy", "Too many queries are waiting. Try again shortly.");
    const waiter: Waiter = { wake: (): void => {} };
    this.waiting.push(waiter);
    while (!this.mayEnter(waiter)) {
      await new Promise<void>((resolve) => {
        setTimeout(resolve, POLL_MS);
        waiter.wake = resolve;
      });
    }
    this.waiting.splice(0, this.waiting.indexOf(waiter) + 1);
    this.holder = { expires: Date.now() + LEASE_MS };
    return this.holder;
  }

  private mayEnter(waiter: Waiter): boolean {
    if (this.holder && Date.now() > this.holder.expires) {
      // Its holder may yet wake and write, so the next one gets a new buffer.
      this.buffer = undefined;
      this.release();
    }
    return !this.holder && (this.waiting.indexOf(waiter) <= 0 || Date.now() - this.freeSince > POLL_MS);
  }

  private release(): void {
    this.holder = undefined;
    this.makeRoom();
    this.freeSince = Date.now();
    this.waiting[0]?.wake();
  }
}
