import { afterAll, beforeAll, expect, test } from "vitest";
import { openDatabase } from "../../src/shared/db/client.ts";
import { markDeleted, readCommitted, saveVersion } from "../../src/shared/db/dashboards.ts";
import { dashboards, versions } from "../../src/shared/db/schema.ts";
import type { TestDatabase } from "../support/postgres.ts";
import { type Stack, startStack } from "../support/stack.ts";
import { answered, connect, createShop, landed, revenue, spec } from "./support.ts";

let stack: Stack;
let shop: TestDatabase;

beforeAll(async () => {
  [stack, shop] = await Promise.all([startStack(), createShop()]);
  await connect(stack, "shop", shop.url);
});
afterAll(() => Promise.all([stack?.stop(), shop?.drop()]));

test("the cron trigger finishes a publish and a delete that were committed but never synced", async () => {
  const { url } = await answered(stack.api("PUT", "/v1/dashboards/crashed", spec()), 201);
  await landed(stack, "crashed");
  const db = openDatabase(stack.databaseUrl);
  const [{ id, workspaceId, connectionId }] = await db.select().from(dashboards);
  const { view, extracts } = await readCommitted(db, id);
  const page = async () => (await fetch(url)).text();

  const text = { text: spec({ title: "Healed" }), mediaType: "application/yaml" };
  const version = { spec: text, connectionId, view: { ...view, title: "Healed" }, extracts, cron: null };
  await saveVersion(db, workspaceId, "crashed", version);
  expect(await page()).not.toContain("Healed");
  await stack.fireCron();
  await expect.poll(page).toContain("Healed");

  await markDeleted(db, workspaceId, "crashed");
  expect((await fetch(url)).status).toBe(200);
  await stack.fireCron();
  await expect.poll(async () => (await fetch(url)).status).toBe(404);
  expect(await db.select().from(dashboards)).toEqual([]);
});

test("a step of the cron trigger that throws keeps no other from its work", async () => {
  const { url } = await answered(stack.api("PUT", "/v1/previews/forgotten", spec()), 201);
  await answered(stack.api("PUT", "/v1/dashboards/unreadable", spec()), 201);
  const db = openDatabase(stack.databaseUrl);
  // No schedule can be worked out from this, so waking what is due throws.
  await db.update(versions).set({ cron: "never", createdAt: new Date(0) });
  expect((await fetch(url)).status).toBe(200);
  await stack.fireCron();
  await expect.poll(async () => (await fetch(url)).status).toBe(404);
});

test("the local cron trigger wants its secret", async () => {
  const headers = { "MF-Route-Override": "islet-api-cron", Authorization: "guess" };
  const body = JSON.stringify({ cron: "* * * * *", time: 0 });
  const response = await stack.miniflare.dispatchFetch("http://localhost/", { method: "POST", headers, body });
  expect(response.status).toBe(401);
});

test("the control plane's port wants its password", async () => {
  const guess = Object.assign(new URL(stack.databaseUrl), { password: "guess" }).href;
  const refused = { cause: { message: expect.stringContaining("401") } };
  await expect(openDatabase(guess).select().from(dashboards)).rejects.toMatchObject(refused);
});

test("with the control plane down, authors get a 503 and links still answer", async () => {
  const { url } = await answered(stack.api("PUT", "/v1/dashboards/steady", spec()), 201);
  await landed(stack, "steady");
  await stack.stopControlPlane();
  expect(await answered(stack.api("GET", "/v1/dashboards"), 503)).toMatchObject({ code: "unavailable" });
  expect(await revenue(url)).toBe(60);
});
