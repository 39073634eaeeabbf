import { setTimeout as sleep } from "node:timers/promises";
import type { Result } from "../src/shared/model/query.ts";
import { Dashboard } from "./dashboard.ts";
import { workerMemory } from "./goals.ts";
import { READERS } from "./measure-readers.ts";
import { watchMemory } from "./memory.ts";
import { type Page, pagesOf } from "./pages.ts";
import { ask, type Reply } from "./reader.ts";
import { specOf } from "./spec.ts";
import { quantile, type Trial, timed } from "./trial.ts";

const CLICKS = 200;
const ONE_HOLISTIC_IN = 10;
const OF_AMOUNT = ["revenue", "median_amount"];

/**
 * Readers click while new data is read and lands. It has every amount doubled, so that an answer which mixed the two
 * snapshots would be wrong. Nothing can be measured on this dashboard afterwards.
 */
export async function measureReadersDuringRefresh(trial: Trial): Promise<void> {
  const { subject } = trial;
  const { additive, holistic } = pagesOf(subject);
  const pageOf = (click: number): Page => (click % ONE_HOLISTIC_IN === 0 ? holistic : additive);
  const clicks = await trial.clicks(CLICKS);
  const pauseMs = trial.isLarge ? 3000 : 300;
  const stack = await trial.stacks.forMemory();
  const dashboard = new Dashboard(stack);
  const { url, snapshot: old } = await dashboard.summary();
  const answers: { click: number; reply: Reply; ms: number }[] = [];
  let [asked, refreshMs, hasEnded] = [0, 0, false];

  async function read(reader: number): Promise<void> {
    await sleep((pauseMs * reader) / READERS);
    for (let hasSeenNew = false; ; await sleep(pauseMs)) {
      const [click, isLast] = [asked++ % CLICKS, hasEnded];
      const { value: reply, ms } = await timed(() =>
        ask(url, { queries: pageOf(click).queries, filters: clicks[click] }),
      );
      answers.push({ click, reply, ms });
      if (reply.snapshot === old && (hasSeenNew || isLast)) throw new Error("A reader got the old data after the new");
      hasSeenNew = reply.snapshot !== old;
      if (isLast) return;
    }
  }

  async function refresh(): Promise<void> {
    await dashboard.publish(specOf(subject, { sql: subject.sql.replace("amount", "2 * amount as amount") }));
    refreshMs = (await timed(() => dashboard.landed())).ms;
  }

  const peaks = await watchMemory(stack, () => {
    const refreshing = refresh().finally(() => {
      hasEnded = true;
    });
    return Promise.all([refreshing, ...Array.from({ length: READERS }, (_, reader) => read(reader))]);
  });

  const seen = new Map<number, string>();
  for (const { click, reply } of answers) {
    const results = reply.snapshot === old ? reply.results : reply.results.map(halved);
    const text = JSON.stringify(results);
    if (!seen.has(click)) await trial.spotCheck(pageOf(click), clicks[click], results, seen.size + (click % 7));
    else if (seen.get(click) !== text) throw new Error(`Two answers differ for ${JSON.stringify(clicks[click])}`);
    seen.set(click, text);
  }
  const times = answers.map(({ ms }) => ms);
  trial.record("50 readers during a refresh", {
    Answers: answers.length,
    "Not cached": answers.filter(({ reply }) => reply.source === "engine").length,
    "Median, ms": quantile(times, 0.5),
    "Slowest, ms": quantile(times, 1),
    "Refresh, s": refreshMs / 1000,
    "read, MB": workerMemory(peaks.read),
    "refresh, MB": workerMemory(peaks.refresh),
    "api, MB": workerMemory(peaks.api),
  });
}

function halved(result: Result): Result {
  const rows = result.rows.map((row) => {
    const keys = OF_AMOUNT.filter((key) => typeof row[key] === "number");
    return { ...row, ...Object.fromEntries(keys.map((key) => [key, Number(row[key]) / 2])) };
  });
  return { ...result, rows };
}
