import { refusal } from "../../shared/problems.ts";

/** Shorter queries aren't counted: as many as may wait for a scan fit in memory. */
const SHORT_CHARACTERS = 8000;
/** A query takes several times its text, once it is parsed and spelled out as a key. */
const MAX_CHARACTERS = 2_000_000;
const PULSE_MS = 1000;
const SILENT_MS = 15_000;

interface Held {
  characters: number;
  aliveAt: number;
}

/**
 * Bounds the long queries that an isolate holds, wherever they wait. workerd may end a request without running its
 * `finally`, so one that no longer shows a pulse is forgotten.
 */
export class HeldQueries {
  private readonly held = new Set<Held>();

  async hold<T>(text: string, work: () => Promise<T>): Promise<T> {
    if (text.length <= SHORT_CHARACTERS) return work();
    const held = this.admit(text.length);
    const pulse = setInterval(() => {
      held.aliveAt = Date.now();
    }, PULSE_MS);
    try {
      return await work();
    } finally {
      clearInterval(pulse);
      this.held.delete(held);
    }
  }

  private admit(characters: number): Held {
    const now = Date.now();
    for (const each of this.held) if (now - each.aliveAt > SILENT_MS) this.held.delete(each);
    if ([...this.held].reduce((sum, each) => sum + each.characters, characters) > MAX_CHARACTERS)
      throw refusal(429, "busy", "Too many long queries are waiting. Try again shortly.");
    const held = { characters, aliveAt: now };
    this.held.add(held);
    return held;
  }
}
