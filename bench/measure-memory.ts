import type { Stack } from "../test/support/stack.ts";
import { pagesOf } from "./cases.ts";
import { ask, Dashboard, type Reply } from "./dashboard.ts";
import { checkReplies } from "./measure-reading.ts";
import { watchMemory } from "./memory.ts";
import { megabytes } from "./report.ts";
import { type Trial, timed } from "./trial.ts";

const LEAST_CLICKS = 8;

export async function measurePublishMemory(trial: Trial, stack: Stack): Promise<void> {
  const dashboard = new Dashboard(stack);
  let firstRefreshMs = 0;
  const peaks = await watchMemory(stack, async () => {
    await dashboard.publish(trial.subject, trial.databaseUrl);
    firstRefreshMs = (await timed(() => dashboard.landed())).ms;
  });
  trial.record("Peak memory of a publish and its refresh", {
    "sql, MB": megabytes(peaks.sql),
    "api, MB": megabytes(peaks.api),
    "refresh, MB": megabytes(peaks.refresh),
    "workerd's RSS growth, MB": megabytes(peaks.rssGrowth),
    "First refresh, s": firstRefreshMs / 1000,
  });
}

/** On the page of distinct counts and medians, every click is a different one. */
export async function measureReaderMemory(trial: Trial, stack: Stack, readers: number): Promise<void> {
  const page = pagesOf(trial.subject).holistic;
  const link = await new Dashboard(stack).link();
  const clicks = trial.clicks.take(Math.max(readers, LEAST_CLICKS));
  const replies: Reply[] = [];
  const waiting = clicks.entries();
  async function read(): Promise<void> {
    for (const [index, filters] of waiting) replies[index] = await ask(link, page.queries, filters);
  }
  const { value: peaks, ms } = await timed(() =>
    watchMemory(stack, async () => void (await Promise.all(Array.from({ length: readers }, read)))),
  );
  await checkReplies(trial, page, clicks, replies);
  trial.record("Peak memory of reading", {
    Readers: readers,
    "read, MB": megabytes(peaks.read),
    "Leased by the engine, MB": megabytes(Math.max(...replies.map((reply) => reply.leasedPeakBytes))),
    "workerd's RSS growth, MB": megabytes(peaks.rssGrowth),
    "429s": replies.reduce((sum, reply) => sum + reply.retries, 0),
    "Until all are answered, s": ms / 1000,
  });
}
