import type { Filters } from "../src/shared/model/query.ts";
import { NARROW } from "./cases.ts";
import { TWICE, timesAsFast } from "./goals.ts";
import { FEATURE_PAGES, type Page, pagesOf } from "./pages.ts";
import { ask, type Reply } from "./reader.ts";
import type { Row } from "./report.ts";
import { type Trial, timed } from "./trial.ts";

interface Sequence {
  warmUp: Filters[];
  clicks: Filters[];
}

export async function measureClicks(trial: Trial): Promise<void> {
  const { additive, holistic } = pagesOf(trial.subject);
  const all = { warmUp: await trial.clicks(4), clicks: await trial.clicks(24) };
  // DuckDB takes seconds over each of these.
  const few = { warmUp: all.warmUp.slice(0, 1), clicks: all.clicks.slice(0, 8) };
  trial.record("Clicks", await race(trial, additive, all, goalOf(trial, 10)));
  trial.record("Clicks", await race(trial, holistic, trial.isLarge ? few : all, goalOf(trial, 3)));
}

export async function measureFeatures(trial: Trial): Promise<void> {
  const [warmUp, clicks] = trial.isLarge ? [1, 4] : [4, 12];
  const sequence = { warmUp: await trial.clicks(warmUp), clicks: await trial.clicks(clicks) };
  await touchEachDimension(trial);
  for (const page of FEATURE_PAGES) {
    await trial.report.attempt(`${page.name}, ${trial.name}`, async () =>
      trial.record("Features", await race(trial, page, sequence, TWICE)),
    );
  }
}

/** Else the first feature would pay for reading the columns that all of them use. The `r2` measurement times that. */
async function touchEachDimension(trial: Trial): Promise<void> {
  const link = await (await trial.dashboard()).link();
  for (const [key, [member]] of Object.entries((await trial.peer()).choices.members)) {
    await ask(link, { queries: FEATURE_PAGES[0].queries, filters: { [key]: { not_in: [member] } } });
  }
}

function goalOf({ subject, isLarge }: Trial, ofLargeNarrow: number): number {
  return isLarge && subject === NARROW ? ofLargeNarrow : TWICE;
}

async function race(trial: Trial, page: Page, { warmUp, clicks }: Sequence, goal: number): Promise<Row> {
  const link = await (await trial.dashboard()).link(page.grant);
  await totals(trial, link, page, warmUp);
  const { islet, peer } = await totals(trial, link, page, clicks);
  return {
    Page: page.name,
    "Islet, ms a click": islet / clicks.length,
    "DuckDB, ms a click": peer / clicks.length,
    "Times as fast": timesAsFast(islet, peer, goal),
  };
}

/** Each side has the machine to itself for the whole sequence. */
async function totals(
  trial: Trial,
  link: string,
  page: Page,
  clicks: Filters[],
): Promise<{ islet: number; peer: number }> {
  const replies: Reply[] = [];
  const islet = await timed(async () => {
    for (const filters of clicks) replies.push(await ask(link, { queries: page.queries, filters }));
  });
  if (replies.some(({ source }) => source !== "engine")) throw new Error("A click was answered from a cache");
  let peer = 0;
  for (const [at, filters] of clicks.entries()) peer += await trial.check(page, filters, replies[at].results);
  return { islet: islet.ms, peer };
}
