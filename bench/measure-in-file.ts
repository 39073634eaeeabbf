import type { Page } from "playwright-core";
import { MAX_ISLAND_ROWS } from "../src/shared/island/ceilings.ts";
import { launchChromium } from "../test/support/chromium.ts";
import { startStack } from "../test/support/stack.ts";
import { CASES, type Case } from "./cases.ts";
import { Clicks } from "./clicks.ts";
import { Dashboard } from "./dashboard.ts";
import { Peer } from "./peer.ts";
import type { Report } from "./report.ts";
import { loadDatabase } from "./warehouse.ts";

const CLICKS = 24;

/** The narrow case as a `rows` dataset at the island's ceiling, clicked in Chromium with the network off. */
export async function measureInFile(warehouseUrl: string, template: string, report: Report): Promise<void> {
  const subject: Case = { ...CASES[0], mode: "rows" };
  const generator = template.replaceAll(":rows", String(MAX_ISLAND_ROWS));
  const peer = await Peer.load(generator, subject);
  const stack = await startStack();
  const browser = await launchChromium();
  try {
    const dashboard = new Dashboard(stack);
    await dashboard.publish(subject, await loadDatabase(warehouseUrl, generator));
    const page = await browser.newPage();
    await page.goto(await dashboard.link(), { waitUntil: "networkidle" });
    await page.waitForFunction('performance.getEntriesByName("islet:ready").length > 0');
    await page.context().setOffline(true);

    const times: number[] = [];
    for (const filters of new Clicks(peer.choices).take(CLICKS)) {
      const [[{ customers }]] = await peer.answer([{ measures: ["customers"] }], filters);
      const fragment = new URLSearchParams(
        Object.entries(filters).map(([key, each]): [string, string] => [key, JSON.stringify(each)]),
      );
      times.push(await click(page, String(fragment)));
      await page.getByText(Number(customers).toLocaleString("en-US"), { exact: true }).first().waitFor();
      // A reader's next click comes once the charts have settled.
      await page.waitForTimeout(500);
    }
    const sorted = times.toSorted((a, b) => a - b);
    report.add("An in-file click, to its answer", {
      Rows: MAX_ISLAND_ROWS,
      "First, ms": times[0],
      "Median, ms": sorted[CLICKS / 2],
      "Slowest, ms": sorted[CLICKS - 1],
    });
  } finally {
    peer.close();
    await browser.close();
    await stack.stop();
  }
}

async function click(page: Page, fragment: string): Promise<number> {
  await page.evaluate(`performance.clearMeasures(); location.hash = ${JSON.stringify(fragment)}`);
  const measured = await page.waitForFunction('performance.getEntriesByName("islet:answer")[0]?.duration');
  return Number(await measured.jsonValue());
}
