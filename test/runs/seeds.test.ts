import { expect, test } from "vitest";
import type { SeedOffer, Wanted } from "../../src/shared/runs/dashboard-api.ts";
import { snapshotPrefix } from "../../src/shared/storage/keys.ts";
import { captured, World, wanted } from "./world.ts";

const HOUR = 60 * 60_000;

/** A publish up to the moment when its files are written. */
async function offer(world: World, version: Wanted, changes: Partial<SeedOffer> = {}) {
  const { snapshot: after } = await world.object.status();
  const seed = { revision: version.revision, after, whole: true, limitsChange: false, ...changes };
  const run = await world.object.syncWithSeed(version, seed);
  if (run) world.files.add(snapshotPrefix("dash", run.job.snapshot));
  return run;
}

async function publish(world: World, version: Wanted, changes: Partial<SeedOffer> = {}) {
  const run = await offer(world, version, changes);
  if (run) await world.object.finish(run.attempt, captured({ main: 3 }, { partial: changes.whole === false }));
  return run?.job.snapshot;
}

async function seededWorld(changes?: Partial<SeedOffer>) {
  const world = new World();
  await publish(world, wanted(1), changes);
  return world;
}

function snapshots(world: World) {
  return [...world.files].filter((file) => file.includes("snapshots"));
}

test("a seed lands as a run, with no message and one pointer", async () => {
  const world = await seededWorld();
  expect(await world.object.status()).toMatchObject({ state: "ready", live_version: 1 });
  expect(await world.statuses()).toEqual(["landed"]);
  expect([world.queue.length, world.pointerWriteTimes.length]).toEqual([0, 1]);
});

test("a publisher that dies is followed by a refresh, and its files are swept", async () => {
  const world = new World();
  const lost = await offer(world, wanted(1));
  world.restart();
  await world.pass(20_000);
  const { snapshot } = await world.run();
  await world.object.finish(lost.attempt, captured());
  await world.pass(2 * HOUR);
  expect(world.pointer).toMatchObject({ state: "ready", live: { id: snapshot } });
  expect(snapshots(world)).toEqual([snapshotPrefix("dash", snapshot)]);
});

test("a seed of an older revision is turned away, or superseded if it has begun", async () => {
  const world = new World();
  const slow = await offer(world, wanted(1));
  const newest = await publish(world, wanted(3, { fingerprint: "c" }));
  expect(await offer(world, wanted(2, { fingerprint: "b" }))).toBeNull();
  await world.object.finish(slow.attempt, captured());
  expect(world.pointer).toMatchObject({ revision: 3, live: { id: newest } });
});

test("a seed does not replace a snapshot that landed while it was read", async () => {
  const world = await seededWorld();
  const { snapshot: after } = await world.object.status();
  await world.object.refresh();
  const { snapshot } = await world.run();
  expect(await offer(world, wanted(2), { after })).toBeNull();
  expect(world.pointer).toMatchObject({ revision: 2, live: { id: snapshot } });
});

test("a seed does not overtake a run that is reading", async () => {
  const world = await seededWorld();
  await world.object.refresh();
  await world.begin();
  expect(await offer(world, wanted(2))).toBeNull();
  expect(await world.statuses()).toEqual(["queued", "running", "landed"]);
});

test("a queued run still reads for itself after a seed, and keeps its force", async () => {
  const world = await seededWorld();
  const id = await world.object.refresh({ force: true });
  await publish(world, wanted(2));
  await world.run(captured({ main: 0 }));
  expect(await world.object.runs()).toMatchObject([{ id, status: "landed", rows: 0 }, { rows: 3 }, { rows: 3 }]);
});

test("with max_change, only the first seed lands, and a refresh compares with it", async () => {
  const world = await seededWorld({ limitsChange: true });
  expect(await offer(world, wanted(2, { fingerprint: "b" }), { limitsChange: true })).toBeNull();
  expect(await world.run()).toMatchObject({ live: "run1-1", previous: null });
});

test("a partial seed shows until the whole lands, and never replaces a whole", async () => {
  const world = await seededWorld({ whole: false });
  expect(await world.object.status()).toMatchObject({ state: "ready", live_version: null });
  expect(await world.statuses()).toEqual(["queued", "landed"]);
  await world.run({ kind: "failed", problems: [], retry: false });
  expect(world.pointer).toMatchObject({ partial: true, stale: true });

  await publish(world, wanted(2, { fingerprint: "b" }), { whole: false });
  expect(world.pointer).toMatchObject({ revision: 2, partial: true, stale: false });
  await world.run();
  expect(await world.object.status()).toMatchObject({ live_version: 2 });

  expect(await offer(world, wanted(3, { fingerprint: "c" }), { whole: false })).toBeNull();
  expect(world.pointer).toMatchObject({ revision: 2, partial: false });
  expect((await world.statuses())[0]).toBe("queued");
});
