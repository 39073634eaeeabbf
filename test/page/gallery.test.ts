import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import axe from "axe-core";
import type { Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { projectPath } from "../../src/cli/host/project.ts";
import { tileSchema } from "../../src/shared/spec/tile-schema.ts";
import { allDrawn, eventually, tile, useHarness } from "./harness.ts";

const islet = useHarness();

const read = (path) => readFileSync(projectPath(path), "utf8");
const gallery = parse(read("examples/gallery.yaml"));
let url: string;

beforeAll(async () => {
  await islet.sql.unsafe(read("src/cli/host/sample/sample.sql"));
  const orders = { ...gallery.datasets.orders, mode: "resolved" };
  url = await islet.publish("gallery", { ...gallery, source: {}, datasets: { orders } });
});

async function drawn(page: Page) {
  await page.goto(url);
  await page.getByText("brought in the most").waitFor();
  await eventually(() => page.locator(".tile:has(.plot):not(.drawn), [aria-busy=true]").count()).toBe(0);
  await allDrawn(page);
  return page;
}

async function seriousFindings(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

test("it has every type of tile", () => {
  const types = tileSchema.options.flatMap(({ shape: { type } }) =>
    "options" in type ? type.options : [...type.values],
  );
  expect(new Set(gallery.tiles.map(({ type }) => type))).toEqual(new Set(types));
});

test("served, its first figures are in the HTML", async () => {
  const page = await islet.newPage({ javaScriptEnabled: false });
  await page.goto(url);
  const [{ orders }] = await islet.sql`select count(*)::int as orders from orders
    where date_trunc('month', ordered_at) = date_trunc('month', now()) - interval '1 month'`;
  expect(await tile(page, "Orders").locator(".figure").innerText()).toBe(orders.toLocaleString("en-US"));
  const bodies = await page.locator(".figures .body").allInnerTexts();
  expect(bodies).toHaveLength(gallery.tiles.filter(({ type }) => !["filter", "text", "custom"].includes(type)).length);
  for (const body of bodies) expect(body).toMatch(/\d/);
});

test("served, it weighs under 300 KB gzipped with every chart drawn", async () => {
  const page = await islet.newPage();
  const responses = [];
  page.on("response", (response) => responses.push(response));
  await drawn(page);
  const bodies = await Promise.all(responses.map((response) => response.body()));
  expect(bodies.reduce((bytes, body) => bytes + gzipSync(body).length, 0)).toBeLessThan(300_000);
});

test.each(["light", "dark"] as const)("axe finds nothing serious in %s, with a menu open", async (colorScheme) => {
  const page = await drawn(await islet.newPage({ colorScheme }));
  await page.getByRole("button", { name: "Product All" }).click();
  await page.getByRole("checkbox", { name: "Descaler" }).waitFor();
  expect(await seriousFindings(page)).toEqual([]);
});

test("a dark page prints light, and is itself again afterwards", async () => {
  const page = await drawn(await islet.newPage({ colorScheme: "dark" }));
  const total = tile(page, "Revenue by category").locator(".plot text").first();
  const onScreen = await total.evaluate((text) => text.outerHTML);
  await page.evaluate(
    `addEventListener("beforeprint", () => { window.printed = document.querySelector(".donut .plot").innerHTML })`,
  );
  await page.pdf();
  const LIGHT_INK = /22, ?26, ?34/;
  expect(await page.evaluate("printed")).toMatch(LIGHT_INK);
  expect(onScreen).not.toMatch(LIGHT_INK);
  await eventually(() => total.evaluate((text) => text.outerHTML)).toBe(onScreen);
});

test("a combo names its months at even steps", async () => {
  const page = await drawn(await islet.newPage());
  const labels = await tile(page, "Revenue and average order").locator(".plot text").allTextContents();
  const months = labels
    .filter((label) => /^\w{3} \d{4}$/.test(label))
    .map((label) => new Date(`15 ${label}`).getMonth());
  expect(new Set(months.slice(1).map((month, place) => (month - months[place] + 12) % 12)).size).toBe(1);
});

test("a phone needs no sideways scroll", async () => {
  const page = await drawn(await islet.newPage({ viewport: { width: 375, height: 700 } }));
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);
});

test("in another page's iframe, the keyboard filters it and the change is announced", async () => {
  const page = await islet.newPage();
  await page.goto(new URL("/healthz", url).href);
  await page.setContent(`<iframe src="${url}" width="1000" height="600"></iframe>`);
  const frame = page.frameLocator("iframe");
  await frame.locator("html.live").waitFor();
  await frame.getByRole("button", { name: "Region All" }).press("Enter");
  await frame.getByRole("radio", { name: "eu" }).waitFor();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await eventually(() => frame.locator("[aria-live]#announcer").textContent()).toBe("Figures updated. Region: eu.");
  expect(await frame.locator(":focus").innerText()).toMatch(/Region\s+eu/);
});
