import { type DashboardEnv, platformEffects } from "../../../src/durable/effects.ts";
import type { Attempt } from "../../../src/shared/runs/attempt-api.ts";
import { Coordinator } from "../../../src/shared/runs/coordinator.ts";
import { Gate, type Turns } from "../../../src/shared/runs/gate.ts";
import type { NoticeBody } from "../../../src/shared/runs/notice-body.ts";
import { Outage, Process, type Timeline } from "./timeline.ts";

type Method = (...parameters: unknown[]) => Promise<unknown>;

interface Hooks {
  bucketChanged(): void;
  deliver(attempt: Attempt): void;
  webhookCalled(body: NoticeBody): void;
  failed(error: unknown): void;
}

/** R2, the queue and Durable Objects, with the faults that they may have. The code that runs on them is the real one. */
export class Platform {
  readonly objects = new Map<string, string>();
  bucketDownUntil = 0;
  /** Until then only pointers can't be written. */
  pointersDownUntil = 0;
  private readonly dashboards = new Map<string, DashboardHost>();
  private readonly turns = new Map<string, Turns>();
  private ids = 0;

  constructor(
    readonly time: Timeline,
    readonly hooks: Hooks,
  ) {}

  newId = () => `id${++this.ids}`;

  bucket(process: Process) {
    const { objects } = this;
    const call = <T>(effect: () => T) => process.call(effect, () => this.time.now < this.bucketDownUntil);
    // As in R2, an etag follows from the content.
    const find = (key: string) => {
      const text = objects.get(key);
      return text === undefined ? null : { key, etag: text, json: async () => JSON.parse(text) };
    };
    const bucket = {
      head: (key: string) =>
        process.call(
          () => find(key),
          () => this.time.now < Math.max(this.bucketDownUntil, this.pointersDownUntil),
        ),
      get: (key: string) => call(() => find(key)),
      put: (key: string, text: string, options?: { onlyIf: R2Conditional }) =>
        call(() => {
          if (options && options.onlyIf.etagMatches !== objects.get(key)) return null;
          objects.set(key, text);
          this.hooks.bucketChanged();
          return find(key);
        }),
      delete: (keys: string[]) =>
        call(() => {
          for (const key of keys) objects.delete(key);
          this.hooks.bucketChanged();
        }),
      list: ({ prefix }: { prefix: string }) =>
        call(() => {
          const keys = [...objects.keys()].filter((key) => key.startsWith(prefix));
          return { objects: keys.slice(0, 4).map(find), truncated: keys.length > 4 };
        }),
    };
    return bucket as unknown as R2Bucket;
  }

  enqueue(attempt: Attempt) {
    const { time } = this;
    if (time.fault("lost message", 0.15)) return;
    do {
      const delay = time.fault("late message", 0.2) ? time.below(time.pick(20_000, 7_200_000)) : time.below(200);
      time.after(delay, () => this.hooks.deliver(attempt));
    } while (time.fault("repeated message", 0.2));
  }

  host(id: string) {
    const host = this.dashboards.get(id) ?? new DashboardHost(this);
    this.dashboards.set(id, host);
    return host;
  }

  dashboardsFor(process: Process) {
    return this.namespace(process, (id, method, parameters) => this.host(id).invoke(method, parameters));
  }

  gatesFor(process: Process) {
    return this.namespace(process, (id, method, parameters) => {
      const load = () => this.turns.get(id);
      const gate = new Gate({ now: () => this.time.now, load, save: (turns) => this.turns.set(id, turns) });
      return (gate[method as keyof Gate] as Method)(...parameters);
    });
  }

  private namespace(process: Process, invoke: (id: string, method: string, parameters: unknown[]) => Promise<unknown>) {
    const isCutOff = () => this.time.now < process.cutOffUntil;
    const method =
      (id: string, name: string): Method =>
      (...parameters) =>
        process.call(() => invoke(id, name, parameters), isCutOff);
    const getByName = (id: string) => new Proxy({}, { get: (_, name: string) => method(id, name) });
    return { getByName } as unknown as DurableObjectNamespace;
  }
}

/** One Dashboard object: its storage and alarm, which last, and its instance, which a crash ends. */
class DashboardHost {
  private stored: string | undefined;
  private alarm: { at: number } | null = null;
  private ringing = false;
  private instance: { process: Process; coordinator: Coordinator } | undefined;

  constructor(private readonly platform: Platform) {}

  get coordinator() {
    return this.wake().coordinator;
  }

  invoke(method: string, parameters: unknown[]) {
    const { process, coordinator } = this.wake();
    return new Promise((resolve, reject) => {
      const crashed = () => reject(new Outage());
      process.onCrash.add(crashed);
      const called = (coordinator[method as keyof Coordinator] as Method)(...parameters);
      called.then(resolve, reject).finally(() => process.onCrash.delete(crashed));
    });
  }

  private wake() {
    if (this.instance?.process.alive) return this.instance;
    const { platform } = this;
    const { time, hooks } = platform;
    const process = new Process(time);
    const REFRESH_QUEUE = { send: (attempt: Attempt) => process.call(() => platform.enqueue(attempt)) };
    const env = { SNAPSHOTS: platform.bucket(process), REFRESH_QUEUE } as unknown as DashboardEnv;
    const coordinator = new Coordinator({
      ...platformEffects({} as DurableObjectStorage, env),
      now: process.now,
      sleep: process.sleep,
      newId: platform.newId,
      load: () => this.stored && JSON.parse(this.stored),
      save: (state, alarmAt) => {
        if (process.mayCrash()) return;
        this.stored = JSON.stringify(state);
        if (this.ringing || alarmAt !== this.alarm?.at) this.setAlarm(alarmAt);
        process.mayCrash();
      },
      // As if a link were busy now and then, so that crashes fall in the wait too.
      loadLease: () => (time.below(2) === 0 ? 0 : Number.POSITIVE_INFINITY),
      notify: (_address, body) => process.call(() => hooks.webhookCalled(body)).then(() => null, String),
    });
    this.instance = { process, coordinator };
    return this.instance;
  }

  private setAlarm(at: number | null) {
    const { time } = this.platform;
    const alarm = at === null ? null : { at };
    this.alarm = alarm;
    if (!alarm || this.ringing) return;
    const delay = alarm.at - time.now + (time.fault("late alarm", 0.02) ? time.below(60_000) : 0);
    time.after(delay, () => this.alarm === alarm && void this.ring(alarm));
  }

  /** One alarm runs at a time, and one that fails is repeated unless it set another. */
  private async ring(alarm: { at: number }) {
    this.ringing = true;
    const retryAt = await this.invoke("alarm", []).then(
      () => null,
      (error) => {
        this.platform.hooks.failed(error);
        return this.platform.time.now + 2000;
      },
    );
    this.ringing = false;
    this.setAlarm(this.alarm === alarm ? retryAt : (this.alarm?.at ?? null));
  }
}
