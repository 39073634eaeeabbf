import type { LandedSnapshot } from "../access/pointer.ts";
import type { State } from "./state.ts";

/** Longer than any attempt can go on writing, or any query go on reading. */
const KEEP_MS = 60 * 60_000;
/** Past this many, the oldest go early, so that a burst of refreshes can't fill the bucket or the state. */
const MAX_KEPT = 200;
const RETRY_MS = 60_000;

export function discard(state: State, now: number, prefix: string, snapshot?: LandedSnapshot): void {
  forget(state, prefix);
  state.garbage.push({ prefix, sweepAt: now + KEEP_MS, snapshot });
  for (const oldest of state.garbage.slice(0, -MAX_KEPT)) oldest.sweepAt = Math.min(oldest.sweepAt, now);
}

/** It has been swept, or is needed after all. */
export function forget(state: State, prefix: string): void {
  state.garbage = state.garbage.filter((garbage) => garbage.prefix !== prefix);
}

export function postpone(state: State, prefix: string, now: number): void {
  for (const garbage of state.garbage) if (garbage.prefix === prefix) garbage.sweepAt = now + RETRY_MS;
}

export function duePrefixes({ garbage }: State, now: number): string[] {
  return garbage.filter(({ sweepAt }) => sweepAt <= now).map(({ prefix }) => prefix);
}
