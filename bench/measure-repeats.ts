import type { Filters } from "../src/shared/model/query.ts";
import { atMost } from "./goals.ts";
import { pagesOf } from "./pages.ts";
import { ask, download } from "./reader.ts";
import { type Trial, timed } from "./trial.ts";

const WARM_UP_ROUNDS = 100;
const ROUNDS = 500;
const TIMES_HEALTHZ = 2;
const GRANT = { region: { in: ["eu"] } };

export async function measureRepeats(trial: Trial): Promise<void> {
  await repeat(trial, "link");
  await repeat(trial, "viewer token", GRANT);
}

/** The three requests take turns, so that a slow spell of the machine falls on all alike. */
async function repeat(trial: Trial, reader: string, grant?: Filters): Promise<void> {
  const link = await (await trial.dashboard()).link(grant);
  const page = { ...pagesOf(trial.subject).holistic, grant };
  const query = { queries: page.queries };
  await trial.spotCheck(page, {}, (await ask(link, query)).results, 0);
  const requests: (() => Promise<unknown>)[] = [
    () => download(new URL("/healthz", link)),
    () => ask(link, query),
    () => download(link),
  ];
  const totals = requests.map(() => 0);
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const [index, request] of requests.entries()) {
      const { ms } = await timed(request);
      if (round >= 0) totals[index] += ms;
    }
  }
  const [health, again, firstView] = totals.map((total) => total / ROUNDS);
  trial.record("Repeated requests", {
    By: reader,
    "/healthz, ms": health,
    "Repeated query, ms": again,
    "Query / healthz": atMost(again / health, TIMES_HEALTHZ, "×"),
    "First view, ms": firstView,
    "View / healthz": atMost(firstView / health, TIMES_HEALTHZ, "×"),
  });
}
