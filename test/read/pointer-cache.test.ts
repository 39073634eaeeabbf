import { expect, test } from "vitest";
import { LEASE_MS, POINTER_REUSE_MS, type Pointer } from "../../src/shared/access/pointer.ts";
import { Coordinator } from "../../src/shared/runs/coordinator.ts";
import { PointerCache, type PointerEffects } from "../../src/workers/read/pointer-cache.ts";
import { Outage, Process, Timeline } from "../runs/simulation/timeline.ts";
import { captured, landedWorld, type World, wanted } from "../runs/world.ts";

/** An isolate that asks for the world's link, and is answered at once. */
function readerOf(world: World, lease = () => world.object.leasePointer()) {
  const cache = new PointerCache();
  const calls = { reads: 0, leases: 0 };
  const effects: PointerEffects = {
    now: () => world.now,
    async read(name) {
      calls.reads++;
      return { value: world.pointers.get(name) ?? null, bytes: 1 };
    },
    lease() {
      calls.leases++;
      return lease();
    },
    inBackground: (work) => void work.catch(() => {}),
  };
  async function ask(times: number, everyMs: number, pinned?: string) {
    for (let time = 0; time < times; time++, world.now += everyMs) await cache.find("link", pinned, effects);
  }
  return { calls, ask };
}

/** On the world's clock, which only the object's sleeps move. */
async function waitOfRefresh(world: World) {
  const start = world.now;
  await world.object.refresh();
  await world.run();
  return world.now - start;
}

test("a link that is not busy takes no lease, and its changes wait for nobody", async () => {
  const world = await landedWorld();
  const reader = readerOf(world);
  await reader.ask(10, POINTER_REUSE_MS);
  await reader.ask(100, 10, world.pointer?.live?.id);
  expect(reader.calls).toEqual({ reads: 10, leases: 0 });
  expect(await waitOfRefresh(world)).toBe(0);
});

test("a busy link's pointer is reused, and changes wait until its lease has run out, also after a restart", async () => {
  const world = await landedWorld();
  const reader = readerOf(world);
  await reader.ask(3000, 10);
  expect(reader.calls.reads).toBeLessThanOrEqual(30_000 / POINTER_REUSE_MS + 3);
  expect(reader.calls.leases).toBe(6);
  world.restart();
  expect(await waitOfRefresh(world)).toBe(POINTER_REUSE_MS);
  world.now += LEASE_MS;
  expect(await waitOfRefresh(world)).toBe(0);
});

test("while the object is down, readers get the pointer from the bucket and seldom ask for a lease", async () => {
  const reader = readerOf(await landedWorld(), () => Promise.reject(new Error("The object is down")));
  await reader.ask(1000, 10);
  expect(reader.calls).toEqual({ reads: 1000, leases: 2 });
});

test("a pointer that was read before its lease came is not reused", async () => {
  const world = await landedWorld();
  const cache = new PointerCache();
  let grant: () => Promise<void>;
  let whileReading = async () => {};
  const effects: PointerEffects = {
    now: () => world.now,
    async read() {
      const value = world.pointer;
      await whileReading();
      return { value, bytes: 1 };
    },
    lease: () =>
      new Promise((resolve) => {
        grant = () => world.object.leasePointer().then(resolve);
      }),
    inBackground() {},
  };
  await cache.find("link", undefined, effects);
  whileReading = async () => {
    whileReading = async () => {};
    await world.object.sync(wanted(2));
    await grant();
  };
  expect(await cache.find("link", undefined, effects)).toMatchObject({ version: 1 });
  expect(await cache.find("link", undefined, effects)).toMatchObject({ version: 2 });
});

/** Readers in bursts, and an author who publishes and refreshes, over calls of any length. */
async function race(seed: number) {
  const time = new Timeline(seed);
  const { now, sleep } = new Process(time);
  const travel = () => sleep(time.below(time.pick(5, 5, 60, 400)));
  const remotely = async <T>(effect: () => T | Promise<T>) => {
    await travel();
    const result = await effect();
    await travel();
    return result;
  };

  const world = await landedWorld();
  time.now = world.now;
  const effects = world.effects();
  const object = new Coordinator({
    ...effects,
    now,
    sleep,
    writePointer: (link, pointer) => remotely(() => effects.writePointer(link, pointer)),
  });
  const order = (pointer: Pointer) => pointer.version + pointer.earlier.length;
  const seen = { stale: 0, reused: 0 };
  let reported = 0;

  async function write() {
    for (let revision = 2; revision < 12; revision++) {
      await sleep(time.below(time.pick(100, 2000, LEASE_MS)));
      if (time.pick(true, false)) {
        await object.sync(wanted(revision));
      } else {
        await object.refresh();
        const attempt = world.queue.pop();
        await object.begin(attempt);
        await object.finish(attempt, captured());
      }
      reported = order(world.pointer);
      // An author looks at once.
      for (const cache of caches) void look(cache);
    }
  }

  async function look(cache: PointerCache) {
    const least = reported;
    let wasRead = false;
    const pointer = await cache.find("link", undefined, {
      now,
      read(name) {
        wasRead = true;
        return remotely(() => ({ value: world.pointers.get(name), bytes: 1 }));
      },
      lease: () => remotely(() => (time.below(5) > 0 ? object.leasePointer() : Promise.reject(new Outage()))),
      inBackground: (work) => void work.catch(() => {}),
    });
    if (!wasRead) seen.reused++;
    if (order(pointer) < least) seen.stale++;
  }

  async function read(cache: PointerCache) {
    for (let burst = 0; burst < 3; burst++) {
      await sleep(time.below(1.5 * LEASE_MS));
      for (let left = time.below(40); left > 0; left--, await sleep(time.below(120))) void look(cache);
    }
  }

  const caches = [new PointerCache(), new PointerCache()];
  const done = Promise.all([write(), ...caches.map(read)]);
  await time.runOut(100 * LEASE_MS);
  await done;
  return seen;
}

test("no reader gets a pointer older than a change that was reported before it asked", async () => {
  let reused = 0;
  for (let seed = 1; seed <= 300; seed++) {
    const seen = await race(seed);
    expect(seen.stale, `seed ${seed}`).toBe(0);
    reused += seen.reused;
  }
  expect(reused).toBeGreaterThan(3000);
});
