import type { PassedCheck } from "../model/view.ts";
import type { Problem } from "../problems.ts";

/** One try at a run. This is all that the queue carries, since a spec can be larger than a message. */
export interface Attempt {
  format: number;
  dashboard: string;
  run: string;
  number: number;
  /** The id of the connection that it will read, on which a consumer needs a turn before it begins. */
  connection: string;
}

export interface Job {
  /** Names the stored view and extracts. */
  revision: number;
  connectionId: string;
  /** The snapshot to write. */
  snapshot: string;
  /** The live snapshot, which `max_change` compares with whichever version it was read for. */
  live: string | null;
  /** The live snapshot, if it has the same extracts. */
  previous: string | null;
}

export interface Captured {
  kind: "captured";
  /** By dataset. */
  rows: Record<string, number>;
  /** It holds the in-file tables alone, and the dashboard has others. */
  partial: boolean;
  /** Failed checks and fan-outs, which hold the run unless it is forced. */
  problems: Problem[];
  warnings: Problem[];
  passed: PassedCheck[];
}

export type Outcome = Captured | { kind: "failed"; problems: Problem[]; retry: boolean };

/** What `refresh` asks of a dashboard's object. Calls from any attempt but the current one change nothing. */
export interface AttemptApi {
  /** Null if the message is late or repeated. */
  begin(attempt: Attempt): Promise<Job | null>;
  /** The consumer has no room for it now. It is sent again, and loses nothing by that. */
  putBack(attempt: Attempt): Promise<void>;
  /** The queue has given up on the message, so the run fails unless another copy of it has begun. */
  deadLetter(attempt: Attempt): Promise<void>;
  /** Whether the attempt is still wanted. */
  heartbeat(attempt: Attempt, rows: number): Promise<boolean>;
  finish(attempt: Attempt, outcome: Outcome): Promise<void>;
}
