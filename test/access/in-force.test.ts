import { expect, test } from "vitest";
import { pointerName } from "../../src/shared/access/access.ts";
import { requireClosed, requireInForce } from "../../src/shared/control/access-change.ts";
import { FORMAT } from "../../src/shared/storage/format.ts";
import { pointerKey } from "../../src/shared/storage/keys.ts";
import { landedWorld, MINUTE, wanted } from "../runs/world.ts";

const PENDING = { status: 503, code: "sync_pending" };

/** A live dashboard at the link `old`, whose bucket takes everything but pointers. The real one can't be made to. */
async function stuck() {
  const world = await landedWorld({ link: await pointerName("old") });
  world.pointersRefused = true;
  const get = async (key: string) => {
    const [, value] = [...world.pointers].find(([name]) => pointerKey(name) === key) ?? [];
    return value === undefined ? null : { json: async () => ({ format: FORMAT, value }) };
  };
  return { world, author: { env: { SNAPSHOTS: { get } } } };
}

test.each([
  [
    "a tightening",
    async (object) => object.sync(wanted(2, { link: await pointerName("old") })),
    (author) => requireInForce(author, "old", 2),
  ],
  [
    "a rotation",
    async (object) => object.sync(wanted(2, { link: await pointerName("new") })),
    (author) => requireInForce(author, "new", 1),
  ],
  ["a delete", (object) => object.remove(), (author) => requireClosed(author, "old")],
])("%s is not acknowledged until the bucket has its pointer", async (_, change, acknowledge) => {
  const { world, author } = await stuck();
  await change(world.object);
  await expect(acknowledge(author)).rejects.toMatchObject(PENDING);
  world.pointersRefused = false;
  await world.pass(MINUTE);
  await acknowledge(author);
});
