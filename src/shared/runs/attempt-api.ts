import type { Problem } from "../problems.ts";

/** One try at a run. This is all that the queue carries, since a spec can be larger than a message. */
export interface Attempt {
  format: number;
  dashboard: string;
  run: string;
  number: number;
}

export interface Job {
  /** Names the stored view and extracts. */
  revision: number;
  connectionId: string;
  /** The snapshot to write. */
  snapshot: string;
  /** The live snapshot, if it has the same extracts. */
  previous: string | null;
}

export type Outcome =
  | { kind: "captured"; rows: Record<string, number>; warnings: Problem[] }
  | { kind: "failed"; problems: Problem[]; retry: boolean };

/** What `refresh` asks of a dashboard's object. Calls from any attempt but the current one change nothing. */
export interface AttemptApi {
  /** Null if the message is late or repeated. */
  begin(attempt: Attempt): Promise<Job | null>;
  /** Whether the attempt is still wanted. */
  heartbeat(attempt: Attempt, rows: number): Promise<boolean>;
  finish(attempt: Attempt, outcome: Outcome): Promise<void>;
}
