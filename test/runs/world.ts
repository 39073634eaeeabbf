import type { Pointer } from "../../src/shared/access/pointer.ts";
import type { Attempt, Captured, Outcome } from "../../src/shared/runs/attempt-api.ts";
import { Coordinator } from "../../src/shared/runs/coordinator.ts";
import type { Wanted } from "../../src/shared/runs/dashboard-api.ts";
import type { Effects } from "../../src/shared/runs/effects.ts";
import type { NoticeBody } from "../../src/shared/runs/notice-body.ts";
import type { State } from "../../src/shared/runs/state.ts";
import { revisionPrefix, snapshotPrefix } from "../../src/shared/storage/keys.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

export function wanted(revision: number, changes: Partial<Wanted> = {}): Wanted {
  return {
    id: "dash",
    revision,
    version: revision,
    slug: "orders",
    link: "link",
    access: { private: false, rowFilters: [], shared: [], version: revision, key: "key", exposed: [] },
    notify: null,
    view: {} as Wanted["view"],
    extracts: [],
    connectionId: "shop",
    fingerprint: "a",
    cron: null,
    timezone: "UTC",
    ...changes,
  };
}

export function captured(rows: Record<string, number> = { main: 3 }, changes: Partial<Captured> = {}): Captured {
  return { kind: "captured", rows, partial: false, problems: [], warnings: [], passed: [], ...changes };
}

export function failed(retry = false, code = "sql"): Outcome {
  return { kind: "failed", problems: [{ code, path: "/datasets/main/sql", message: "No such table" }], retry };
}

/** A Coordinator with a clock, a queue and a bucket that the test controls. */
export class World {
  now = Date.parse("2026-03-28T12:00:00Z");
  stored: State | undefined;
  alarmAt: number | null = null;
  queue: Attempt[] = [];
  pointers = new Map<string, Pointer | null>();
  pointerWriteTimes: number[] = [];
  /** The prefixes that hold files. */
  files = new Set<string>();
  leasedUntil = 0;
  bucketDown = false;
  pointersRefused = false;
  logged: [string, object][] = [];
  calls: { at: number; address: string; body: NoticeBody }[] = [];
  webhook = async (): Promise<string | null> => null;
  private ids = 0;
  object = new Coordinator(this.effects());

  get pointer() {
    return this.pointers.get("link");
  }

  restart() {
    this.queue = [];
    this.object = new Coordinator(this.effects());
  }

  /** Fires each alarm on the way. */
  async pass(ms: number) {
    const end = this.now + ms;
    while (this.alarmAt !== null && this.alarmAt <= end) {
      this.now = Math.max(this.now, this.alarmAt);
      this.alarmAt = null;
      await this.object.alarm();
    }
    this.now = Math.max(this.now, end);
  }

  /** Takes the newest message, as a consumer would. */
  async begin() {
    const attempt = this.queue.pop();
    const job = attempt && (await this.object.begin(attempt));
    if (!attempt || !job) throw new Error("There is no attempt to begin");
    this.files.add(snapshotPrefix(attempt.dashboard, job.snapshot));
    return { attempt, job };
  }

  async run(outcome: Outcome = captured()) {
    const { attempt, job } = await this.begin();
    await this.object.finish(attempt, outcome);
    return job;
  }

  async statuses() {
    return (await this.object.runs()).map((run) => run.status);
  }

  effects(): Effects {
    const reachBucket = () => {
      if (this.bucketDown) throw new Error("The bucket is down");
    };
    return {
      now: () => this.now,
      newId: () => `run${++this.ids}`,
      sleep: async (ms) => {
        this.now += ms;
      },
      notify: (address, body) => {
        this.calls.push({ at: this.now, address, body });
        return this.webhook();
      },
      log: (event, fields) => void this.logged.push([event, fields]),
      logError: (_event, error) => {
        if (!this.bucketDown && !this.pointersRefused) throw error;
      },
      load: () => structuredClone(this.stored),
      save: (state, alarmAt) => {
        this.stored = structuredClone(state);
        this.alarmAt = alarmAt;
      },
      loadLease: () => this.leasedUntil,
      saveLease: (until) => {
        this.leasedUntil = until;
      },
      send: async (attempt) => void this.queue.push(attempt),
      writeRevision: async (dashboard, revision) => {
        reachBucket();
        this.files.add(revisionPrefix(dashboard, revision));
      },
      writePointer: async (link, pointer) => {
        this.pointerWriteTimes.push(this.now);
        reachBucket();
        if (this.pointersRefused) throw new Error("The bucket refuses the pointer");
        this.pointers.set(link, pointer);
      },
      deletePrefix: async (prefix) => {
        reachBucket();
        for (const file of this.files) if (file.startsWith(prefix)) this.files.delete(file);
        for (const link of this.pointers.keys()) if (prefix === `links/${link}.json`) this.pointers.delete(link);
      },
    };
  }
}

export async function landedWorld(changes: Partial<Wanted> = {}, rows?: Record<string, number>) {
  const world = new World();
  await world.object.sync(wanted(1, changes));
  await world.object.refresh({ force: true });
  await world.run(captured(rows));
  return world;
}
