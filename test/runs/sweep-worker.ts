import { platformEffects } from "../../src/durable/effects.ts";
import type { Attempt } from "../../src/shared/runs/attempt-api.ts";
import { Coordinator } from "../../src/shared/runs/coordinator.ts";
import type { State } from "../../src/shared/runs/state.ts";
import { snapshotPrefix } from "../../src/shared/storage/keys.ts";
import { r2Sink } from "../../src/shared/storage/r2-sink.ts";
import { captured, HOUR, wanted } from "./world.ts";

const PAST_ONE_PART = new Uint8Array(6 * 1024 * 1024);

/** A dashboard's life on real R2, with a clock that skips the hours. Gives what the bucket holds at each stage. */
async function live(bucket: R2Bucket) {
  let now = Date.now();
  let ids = 0;
  const saved: { state?: State; alarmAt: number | null } = { alarmAt: null };
  let attempt: Attempt;
  const start = () =>
    new Coordinator({
      ...platformEffects({} as DurableObjectStorage, { SNAPSHOTS: bucket, REFRESH_QUEUE: {} as Queue }),
      now: () => now,
      newId: () => `run${++ids}`,
      log() {},
      load: () => saved.state,
      loadLease: () => 0,
      save: (state, alarmAt) => void Object.assign(saved, { state, alarmAt }),
      send: async (sent) => {
        attempt = sent;
      },
    });
  let object = start();

  async function pass(ms: number) {
    const end = now + ms;
    while (saved.alarmAt !== null && saved.alarmAt <= end) {
      now = Math.max(now, saved.alarmAt);
      await object.alarm();
    }
    now = end;
  }

  const uploads: R2MultipartUpload[] = [];
  const watched = new Proxy(bucket, {
    get: (_, name: "put") =>
      name === ("createMultipartUpload" as string)
        ? async (key: string) => uploads[uploads.push(await bucket.createMultipartUpload(key)) - 1]
        : bucket[name].bind(bucket),
  });

  async function write() {
    const job = await object.begin(attempt);
    const sink = r2Sink(watched, snapshotPrefix("dash", job?.snapshot ?? ""));
    await sink.put("spool-0", new Uint8Array(10));
    const rows = sink.create("rows");
    await rows.write(PAST_ONE_PART);
    return async () => {
      await rows.close();
      await sink.remove(["spool-0"]);
      await object.finish(attempt, captured());
    };
  }

  async function look() {
    const keys = (await bucket.list()).objects.map(({ key }) => key.replace(/(unfinished-upload).*/, "$1"));
    const takesPart = (upload: R2MultipartUpload) => upload.uploadPart(9, "x").then(Boolean, () => false);
    return { keys, openUploads: (await Promise.all(uploads.map(takesPart))).filter(Boolean).length };
  }

  await object.sync(wanted(1));
  await (await write())();
  await object.sync(wanted(2, { fingerprint: "b", link: "rotated" }));
  await write();
  object = start();
  await pass(10_000);
  await (await write())();
  const crashed = await look();
  await pass(HOUR + 10_000);
  const swept = await look();

  await object.refresh();
  await write();
  await object.remove();
  await pass(HOUR + 10_000);
  return { crashed, swept, deleted: await look() };
}

export default {
  fetch: async (_request: Request, env: { BUCKET: R2Bucket }) => Response.json(await live(env.BUCKET)),
};
