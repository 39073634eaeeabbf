import type { Filters } from "../src/shared/model/query.ts";
import { atMost } from "./goals.ts";
import { type Page, pagesOf } from "./pages.ts";
import { ask, download, type Reply } from "./reader.ts";
import { type R2Request, takeR2Requests, withTracedReaders } from "./traced-readers.ts";
import { type Trial, timed } from "./trial.ts";

const DELAY_MS = 30;
const ROUND_TRIPS = 3;
const SCANNED_FILE = /\/(cells|rows)[^/]*\.parquet$/;
/** In a new isolate; in one that has served the page; and after other clicks. */
const STATES = ["first request", "cold", "warm"] as const;

interface Click {
  filters: Filters;
  reply: Reply;
  ms: number;
  requests: R2Request[];
}

/** What a click reads of R2, and how long it takes when each request does. */
export async function measureR2(trial: Trial): Promise<void> {
  const dashboard = await trial.dashboard();
  const { url, snapshot } = await dashboard.summary();
  const { dataDir } = await trial.stacks.forTimes();
  // One member of a dimension, which touches every day.
  const [first, ...later] = await trial.clicks(5);

  async function click(link: string, { queries }: Page, filters: Filters): Promise<Click> {
    await takeR2Requests(link);
    const { value: reply, ms } = await timed(() => ask(link, { snapshot, queries, filters }));
    return { filters, reply, ms, requests: await takeR2Requests(link) };
  }

  /** The clicks of each of the states. */
  async function visit(page: Page, unused: string, link: string): Promise<Click[][]> {
    const firstRequest = await click(unused, page, first);
    await download(link);
    const clicks: Click[] = [];
    for (const filters of [first, ...later]) clicks.push(await click(link, page, filters));
    return [[firstRequest], clicks.slice(0, 1), clicks.slice(1)];
  }

  for (const page of Object.values(pagesOf(trial.subject))) {
    await withTracedReaders(dataDir, [0, 0, 0, DELAY_MS, DELAY_MS], async (origins) => {
      const [spare, ...links] = origins.map((origin) => origin + new URL(url).pathname);
      // The local bucket and cache have a start of their own, which is none of Islet's.
      await click(spare, pagesOf(trial.subject).additive, later[1]);
      const [local, delayed] = [await visit(page, links[0], links[1]), await visit(page, links[2], links[3])];
      for (const [turn, { filters, reply }] of delayed.flat().entries()) {
        await trial.spotCheck(page, filters, reply.results, turn);
      }
      for (const [at, state] of STATES.entries()) {
        const waits = mean(delayed[at], ({ requests }) => roundTripsBeforeScan(requests));
        trial.record("R2 requests of a click", {
          Page: page.name,
          Isolate: state,
          Requests: mean(delayed[at], ({ requests }) => requests.length),
          KB: mean(delayed[at], ({ requests }) => requests.reduce((sum, { bytes }) => sum + bytes, 0) / 1000),
          "Round trips to the scan": atMost(waits, ROUND_TRIPS),
          "In all": mean(delayed[at], ({ requests }) => roundTrips(requests)),
          ms: mean(local[at], ({ ms }) => ms),
          [`With ${DELAY_MS} ms a request, ms`]: mean(delayed[at], ({ ms }) => ms),
        });
      }
    });
  }
}

function roundTrips(requests: R2Request[]): number {
  return Math.max(0, ...requests.map(({ roundTrip }) => roundTrip));
}

/** Up to and with the first read of cells or rows. */
function roundTripsBeforeScan(requests: R2Request[]): number {
  return requests.find(({ key }) => SCANNED_FILE.test(key))?.roundTrip ?? roundTrips(requests);
}

function mean(clicks: Click[], figure: (click: Click) => number): number {
  return clicks.reduce((sum, click) => sum + figure(click), 0) / clicks.length;
}
