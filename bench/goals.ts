/** A figure that is held to a target or a limit. */
export class Judged {
  constructor(
    readonly value: number,
    readonly bound: "at most" | "at least",
    readonly goal: number,
    readonly unit: string,
  ) {}

  /** How many times it is off its goal. Up to 1, the goal is met. */
  get gap(): number {
    return this.bound === "at most" ? this.value / this.goal : this.goal / this.value;
  }
}

/** Times as fast as DuckDB, where no more is promised. */
export const TWICE = 2;
const WORKER_MB = 100;
const TIMES_PSQL = 3;
const LINEAR_SLACK = 1.5;

export function atMost(value: number, goal: number, unit = ""): Judged {
  return new Judged(value, "at most", goal, unit);
}

export function timesAsFast(ourMs: number, peerMs: number, goal = TWICE): Judged {
  return new Judged(peerMs / ourMs, "at least", goal, "×");
}

export function timesPsql(ourMs: number, psqlMs: number): Judged {
  return atMost(ourMs / psqlMs, TIMES_PSQL, "×");
}

export function workerMemory(bytes: number): Judged {
  return atMost(bytes / 1e6, WORKER_MB);
}

/** Holds work to a cost that is linear in its rows. */
export class Growth {
  private readonly costOfRow = new Map<string, number>();

  /** The cost of a row, over what it was at the size before. */
  next(work: string, rows: number, cost: number): Judged {
    const before = this.costOfRow.get(work) ?? Number.NaN;
    this.costOfRow.set(work, cost / rows);
    return atMost(cost / rows / before, LINEAR_SLACK, "×");
  }
}
