import { log, logError } from "../shared/log/log.ts";
import type { NetworkEnv } from "../shared/net/public-address.ts";
import type { Attempt } from "../shared/runs/attempt-api.ts";
import type { Effects } from "../shared/runs/effects.ts";
import type { State } from "../shared/runs/state.ts";
import { callWebhook } from "../shared/runs/webhook.ts";
import { extractsDocument, pointerDocument, viewDocument } from "../shared/storage/documents.ts";
import { deletePrefix } from "../shared/storage/r2-files.ts";

export interface DashboardEnv extends NetworkEnv {
  SNAPSHOTS: R2Bucket;
  REFRESH_QUEUE: Queue<Attempt>;
}

const STATE_KEY = "state";
const LEASE_KEY = "lease";

export function platformEffects(storage: DurableObjectStorage, env: DashboardEnv): Effects {
  const { SNAPSHOTS, REFRESH_QUEUE } = env;
  return {
    now: () => Date.now(),
    newId: () => crypto.randomUUID(),
    sleep: (ms) => scheduler.wait(ms),
    log,
    logError,
    load: () => storage.kv.get<State>(STATE_KEY),
    // Writes with no await between them commit together, and the output gate holds all else until they have.
    save(state, alarmAt) {
      storage.kv.put(STATE_KEY, state);
      void (alarmAt === null ? storage.deleteAlarm() : storage.setAlarm(alarmAt));
    },
    loadLease: () => storage.kv.get<number>(LEASE_KEY) ?? 0,
    saveLease: (until) => storage.kv.put(LEASE_KEY, until),
    async send(attempt) {
      await REFRESH_QUEUE.send(attempt);
    },
    async writeRevision(dashboard, revision, view, extracts) {
      await Promise.all([
        viewDocument(SNAPSHOTS, dashboard, revision).write(view),
        extractsDocument(SNAPSHOTS, dashboard, revision).write(extracts),
      ]);
    },
    writePointer: (link, pointer) => pointerDocument(SNAPSHOTS, link).replace(pointer),
    deletePrefix: (prefix) => deletePrefix(SNAPSHOTS, prefix),
    notify: (address, body) => callWebhook(env, address, body),
  };
}
