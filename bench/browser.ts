import type { Page } from "playwright-core";
import type { Filters } from "../src/shared/model/query.ts";
import { launchChromium } from "../test/support/chromium.ts";
import type { Peer } from "./peer.ts";

export async function withTab(work: (tab: Page) => Promise<void>): Promise<void> {
  const browser = await launchChromium();
  try {
    await work(await browser.newPage());
  } finally {
    await browser.close();
  }
}

/** Sets the page's filters. Returns the time until the frame whose KPIs show the peer's count of customers. */
export async function clickTo(tab: Page, peer: Peer, filters: Filters): Promise<number> {
  const [{ rows }] = await peer.answer([{ measures: ["customers", "orders"] }], filters);
  const fragment = new URLSearchParams(
    Object.entries(filters).map(([key, each]): [string, string] => [key, JSON.stringify(each)]),
  );
  const shown = Object.values(rows[0]).map((count) => Number(count).toLocaleString("en-US"));
  const isShown = `${JSON.stringify(shown)}.every((count) =>
    [...document.querySelectorAll(".kpi")].some((kpi) => kpi.innerText.split(/\\s/).includes(count)))`;
  return timeUntil(tab, `location.hash = ${JSON.stringify(String(fragment))}`, isShown);
}

/** Both are scripts for the page, whose own clock is read. The condition is tried at each frame. */
export async function timeUntil(tab: Page, action: string, condition: string): Promise<number> {
  const waiting = tab.waitForFunction(`window.started && ${condition} && performance.now() - window.started`);
  await tab.evaluate(`window.started = performance.now(); ${action}`);
  const ms = Number(await (await waiting).jsonValue());
  await tab.evaluate("window.started = 0");
  return ms;
}

/** A reader's next click comes once the charts have settled. */
export function settle(tab: Page): Promise<void> {
  return tab.waitForTimeout(400);
}
