import type { Pointer } from "../access/pointer.ts";
import type { LogFields } from "../log/log.ts";
import type { Extract } from "../model/extract.ts";
import type { View } from "../model/view.ts";
import type { Attempt } from "./attempt-api.ts";
import type { NoticeBody } from "./notice-body.ts";
import type { State } from "./state.ts";

/** All that a dashboard's object does to the world. */
export interface Effects {
  now(): number;
  newId(): string;
  sleep(ms: number): Promise<void>;
  log(event: string, fields: LogFields): void;
  logError(event: string, error: unknown, fields: LogFields): void;
  load(): State | undefined;
  /** Stores both or neither, before any later effect can be seen. */
  save(state: State, alarmAt: number | null): void;
  /** When the last of the readers' leases runs out; 0 if there has been none. */
  loadLease(): number;
  saveLease(until: number): void;
  send(attempt: Attempt): Promise<void>;
  writeRevision(dashboard: string, revision: number, view: View, extracts: Extract[]): Promise<void>;
  /** Null writes a tombstone. */
  writePointer(link: string, pointer: Pointer | null): Promise<void>;
  deletePrefix(prefix: string): Promise<void>;
  /** Null once the webhook has taken it, and else why not. */
  notify(address: string, body: NoticeBody): Promise<string | null>;
}
