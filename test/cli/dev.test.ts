import { spawn } from "node:child_process";
import { once } from "node:events";
import { rename, writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { eq } from "drizzle-orm";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { MAX_PREVIEWS, PREVIEW_HOURS } from "../../src/shared/control/preview-removal.ts";
import { openDatabase } from "../../src/shared/db/client.ts";
import { dashboards, versions } from "../../src/shared/db/schema.ts";
import { answered, connect, createShop, landed, revenue, spec, statusOf } from "../api/support.ts";
import { launchChromium } from "../support/chromium.ts";
import type { TestDatabase } from "../support/postgres.ts";
import { type Stack, startStack } from "../support/stack.ts";
import { fileWith, islet } from "./support.ts";

let stack: Stack;
let shop: TestDatabase;
let browser: Browser;
let env: Record<string, string>;

beforeAll(async () => {
  [stack, shop, browser] = await Promise.all([startStack(), createShop(), launchChromium()]);
  await connect(stack, "shop", shop.url);
  env = { ISLET_URL: stack.url, ISLET_TOKEN: stack.token };
});

afterAll(async () => {
  await browser?.close();
  await stack?.stop();
  await shop?.drop();
});

const control = () => openDatabase(stack.databaseUrl);
const getPreview = (slug: string, status = 200) => answered(stack.api("GET", `/v1/previews/${slug}`), status);
const withRowFilter = (text: string) => text.replace("    sql:", "    row_filter: region\n$&");

async function preview(slug: string, text: string, status = 201) {
  const report = await answered(stack.api("PUT", `/v1/previews/${slug}`, text), status);
  await expect.poll(async () => (await getPreview(slug)).live_version).toBe(report.version);
  return report;
}

describe("a preview", () => {
  test("leaves its dashboard alone, and has no schedule and no place in the list", async () => {
    const { url } = await answered(stack.api("PUT", "/v1/dashboards/sales", spec()), 201);
    const before = await landed(stack, "sales");
    const daily = spec({ sql: "select * from sales where region = 'us'" }).replace("source:", "$&\n  schedule: daily");
    const shown = await preview("sales", `slug: sales\n${daily}`);
    expect([await revenue(shown.url), await revenue(url)]).toEqual([20, 60]);
    expect(await getPreview("sales")).toMatchObject({ slug: "sales", url: shown.url, next_refresh_at: null });
    expect((await answered(stack.api("GET", "/v1/dashboards"), 200)).dashboards).toEqual([before]);
    await answered(stack.api("GET", "/v1/dashboards/preview:sales"), 400);
    expect(await preview("sales", spec({ title: "Again" }), 200)).toMatchObject({ version: 2, url: shown.url });
    expect(await control().$count(versions)).toBe(2);

    await answered(stack.api("DELETE", "/v1/previews/sales"), 204);
    expect((await getPreview("sales", 404)).title).toBe('There is no preview of "sales".');
    await expect.poll(async () => (await fetch(`${shown.url}/status`)).status).toBe(404);
    expect(await statusOf(stack, "sales")).toEqual(before);
  });

  test("of a private dashboard is private, whatever its spec says", async () => {
    const open = await preview("tenants", spec());
    await answered(stack.api("PUT", "/v1/dashboards/tenants", withRowFilter(spec())), 201);
    await expect.poll(async () => (await fetch(`${open.url}/status`)).status).toBe(404);
    const { url } = await preview("tenants", spec());
    const [{ link }] = await control().select().from(dashboards).where(eq(dashboards.slug, "preview:tenants"));
    await answered(fetch(`${stack.url}/d/${link}/status`), 401);
    expect(await revenue(url)).toBe(60);
    const { exp } = JSON.parse(Buffer.from(url.split("/d/")[1].split(".")[1], "base64url").toString());
    expect(exp * 1000).toBeLessThanOrEqual(Date.now() + 3_600_000);
  });

  test("follows an upload past max_change, and doesn't keep that or a connection from being removed", async () => {
    await connect(stack, "spare", shop.url);
    await preview("spare", spec({ connection: "spare" }));
    expect(await islet(["disconnect", "spare"], env)).toMatchObject({ status: 0 });
    await getPreview("spare", 404);

    const upload = async (amount: number) =>
      islet(["upload", await fileWith("sales.csv", `day,region,amount\n2026-01-01,eu,${amount}\n`)], env);
    await upload(5);
    const steady = spec({ connection: "uploads" }).replace(
      "tiles:",
      "    checks: [{ measure: revenue, max_change: 0 }]\n$&",
    );
    const { url } = await preview("uploaded", steady);
    await upload(7);
    await expect.poll(() => revenue(url)).toBe(7);
    expect((await islet(["uploads"], env)).stdout).toMatch(/sales +1 row/);
    expect(await islet(["delete-upload", "sales"], env)).toMatchObject({ status: 2 });
    expect(await islet(["delete-upload", "sales", "--yes"], env)).toMatchObject({ status: 0 });
  });

  test("goes when newer ones need its place, or hours after its last save", async () => {
    async function sweepAfter(hours: number) {
      await control()
        .update(versions)
        .set({ createdAt: new Date(Date.now() - hours * 3_600_000) });
      await stack.fireCron();
    }
    const put = (index: number) => answered(stack.api("PUT", `/v1/previews/p${index}`, spec()), 201);
    await put(0);
    await Promise.all(Array.from({ length: MAX_PREVIEWS - 1 }, (_, index) => put(index + 1)));
    await getPreview("p0");
    await put(MAX_PREVIEWS);
    await getPreview("p0", 404);

    await sweepAfter(PREVIEW_HOURS - 1);
    await getPreview("p1");
    await sweepAfter(PREVIEW_HOURS + 1);
    await getPreview("p1", 404);
    await statusOf(stack, "sales");
  });
});

test("the commands list connections, and show a schema, a spec and runs", async () => {
  const output = async (...args: string[]) => (await islet(args, env)).stdout;
  const text = `\uFEFF${spec().replaceAll("\n", "\r\n")}`;
  await islet(["publish", await fileWith("listed.yaml", text), "--wait"], env);
  expect(await output("connections")).toMatch(/^shop +postgres +served$/m);
  expect(await output("schema", "shop")).toMatch(/sales +day, region, amount$/m);
  expect(await output("schema", "shop", "sales")).toMatch(/^ {2}day +date$/m);
  expect(await islet(["schema", "shop", "nope"], env)).toMatchObject({ status: 1, stdout: "" });
  expect(await islet(["disconnect", "shop"], env)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("listed"),
  });
  expect(await output("spec", "listed")).toBe(text);
  expect(await output("runs", "listed")).toMatch(/landed after .* 3 rows/);
  expect(await output("restore", "listed", "1", "--wait")).toMatch(/as version 2\.\nReady at http/);
});

test("islet dev ends at once for a file that isn't there, or a wrong token", async () => {
  expect(await islet(["dev", "no-such.yaml"], env)).toMatchObject({ status: 2 });
  const file = await fileWith("a.yaml", spec());
  expect(await islet(["dev", file], { ...env, ISLET_TOKEN: "wrong" })).toMatchObject({ status: 1 });
});

test("islet dev follows saves, keeps the filters, and shows problems above the last good figures", async () => {
  const good = (options = {}) => `${spec(options)}  - { type: filter, dimension: region }\n`;
  const file = await fileWith("draft.yaml", "title: [");
  const child = spawn(process.execPath, ["bin/islet.js", "dev", file], { env, stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  let url = "";
  for await (url of createInterface(child.stdout)) if (url.startsWith("http")) break;
  const page = await browser.newPage();
  const sees = (selector: string, text: RegExp | string) => page.locator(selector, { hasText: text }).waitFor();
  async function save(text: string) {
    await writeFile(`${file}~`, text);
    await rename(`${file}~`, file);
  }

  await page.goto(`${url}#region={"in":["eu"]}`);
  await sees("[role=alert]", /draft\.yaml has 1 problem.*title: \[/s);
  await save(good());
  await sees("#tiles", /40/);

  await writeFile(file, good().replace("column: amount", 'column: "<b>amont"'));
  await sees("[role=alert] pre", 'column: "<b>amont"');
  await sees("[role=alert] p", 'no column "<b>amont"');
  await sees("#tiles", /40/);

  // A private preview has another address, and the slow save must not come out on top.
  await save(good({ title: "Slow", sql: "select sales.* from sales, pg_sleep(0.3)" }));
  await sees(".busy", "Publishing");
  await save(withRowFilter(good({ title: "Newest", sql: "select day, region, amount * 11 as amount from sales" })));
  await sees("h1", "Newest");
  await sees("#tiles", /440/);
  expect(await page.locator("[role=alert]").count()).toBe(0);
  await answered(stack.api("GET", "/v1/dashboards/draft"), 404);
  expect((await fetch(new URL("/", url))).status).toBe(404);

  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([0, null]);
  await getPreview("draft", 404);
  await sees(".busy", "stopped");
});
