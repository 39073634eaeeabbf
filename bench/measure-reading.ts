import { gzipSync } from "node:zlib";
import type { Filters } from "../src/shared/engine/query.ts";
import { launchChromium } from "../test/support/chromium.ts";
import { type Page, pagesOf } from "./cases.ts";
import { checkAnswer } from "./check.ts";
import { ask, download, type Reply } from "./dashboard.ts";
import { ratio } from "./report.ts";
import { type Trial, timed } from "./trial.ts";

const WARM_UP_CLICKS = 4;
const TIMED_CLICKS = 24;
const WARM_UP_REPEATS = 100;
const TIMED_REPEATS = 500;

export async function measureClicks(trial: Trial, link: string): Promise<void> {
  const warmUp = trial.clicks.take(WARM_UP_CLICKS);
  const clicks = trial.clicks.take(TIMED_CLICKS);
  for (const page of Object.values(pagesOf(trial.subject))) {
    await race(trial, link, page, warmUp);
    const { islet, peer } = await race(trial, link, page, clicks);
    trial.record("Clicks", {
      Page: page.name,
      "Islet, ms a click": islet / clicks.length,
      "DuckDB, ms a click": peer / clicks.length,
      "Times as fast": ratio(peer, islet),
    });
  }
}

/** Total times. Each side has the machine to itself for the whole sequence. */
async function race(
  trial: Trial,
  link: string,
  page: Page,
  clicks: Filters[],
): Promise<{ islet: number; peer: number }> {
  const replies: Reply[] = [];
  const islet = await timed(async () => {
    for (const filters of clicks) replies.push(await ask(link, page.queries, filters));
  });
  if (replies.some(({ source }) => source !== "engine")) throw new Error("A click was answered from a cache");
  return { islet: islet.ms, peer: await checkReplies(trial, page, clicks, replies) };
}

/** Has the peer answer the same clicks, and returns the time that it took. */
export async function checkReplies(trial: Trial, page: Page, clicks: Filters[], replies: Reply[]): Promise<number> {
  let total = 0;
  for (const [index, filters] of clicks.entries()) {
    const { value, ms } = await timed(() => trial.peer.answer(page.queries, filters));
    checkAnswer(trial.subject, page, filters, replies[index].results, value);
    total += ms;
  }
  return total;
}

/** The three requests take turns, so that a slow spell of the machine falls on all alike. */
export async function measureRepeats(trial: Trial, link: string): Promise<void> {
  const page = pagesOf(trial.subject).holistic;
  await checkReplies(trial, page, [{}], [await ask(link, page.queries, {})]);
  const requests: (() => Promise<unknown>)[] = [
    () => download(new URL("/healthz", link)),
    () => ask(link, page.queries, {}),
    () => download(link),
  ];
  const totals = requests.map(() => 0);
  for (let round = -WARM_UP_REPEATS; round < TIMED_REPEATS; round++) {
    for (const [index, request] of requests.entries()) {
      const { ms } = await timed(request);
      if (round >= 0) totals[index] += ms;
    }
  }
  const [health, repeat, firstView] = totals.map((total) => total / TIMED_REPEATS);
  trial.record("Repeated requests", {
    "/healthz, ms": health,
    "Repeated query, ms": repeat,
    "Query / healthz": ratio(repeat, health),
    "First view, ms": firstView,
    "View / healthz": ratio(firstView, health),
  });
}

/** All that Chromium fetches to show the page and draw its charts. */
export async function measureWeight(trial: Trial, link: string): Promise<void> {
  const browser = await launchChromium();
  const bodies: Promise<Buffer>[] = [];
  const sizes: number[] = [];
  try {
    const page = await browser.newPage();
    page.on("response", (response) => bodies.push(response.body()));
    await page.goto(link, { waitUntil: "networkidle" });
    await page.locator(".drawn").first().waitFor();
    for (const body of bodies) sizes.push(gzipSync(await body).length / 1000);
  } finally {
    await browser.close();
  }
  trial.record("Page weight, gzipped", {
    "HTML with the first figures, KB": sizes[0],
    Files: sizes.length,
    "In all, KB": sizes.reduce((sum, size) => sum + size),
  });
}
