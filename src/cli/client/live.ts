import type { DashboardSummary } from "../../shared/operations/summaries.ts";
import { runBefore } from "../../shared/operations/waiting.ts";
import type { Report } from "../../shared/publish/report.ts";
import type { Client } from "./client.ts";
import { describeRun, runProblemLines } from "./describe.ts";
import { Failure } from "./failure.ts";
import type { OpenedSpec } from "./spec-file.ts";
import { waitForRun } from "./wait.ts";

/** Ends a command that has published: it answers once readers see that version, and fails if they won't. */
export async function waitUntilLive({ api, terminal }: Client, report: Report, file?: OpenedSpec): Promise<void> {
  const { slug, version } = report;
  let waited = false;
  const status = await waitForRun(
    terminal,
    () => api.get<DashboardSummary>(`/dashboards/${slug}`),
    (now) => {
      const pending = runBefore(version, now);
      waited ||= pending !== undefined;
      return pending;
    },
  );
  const { state, last_run: run } = status;
  const isLive = status.live_version === version;
  if (run && (waited || !isLive)) {
    terminal.tell(runProblemLines({ ...run, problems: file?.locate(run.problems) ?? run.problems }, file));
    terminal.say([`Refresh ${describeRun(run)}.`]);
  }
  terminal.answer({ ...report, state, last_run: run }, isLive ? [`Ready at ${status.url}`] : []);
  if (isLive) return;
  if (status.version > version) throw new Failure(`Version ${status.version} was published meanwhile, in its place.`);
  const beforeAny = state === "ready" ? "only its in-file data" : "no figures";
  const readers = status.live_version === null ? beforeAny : `version ${status.live_version}`;
  throw new Failure(`Version ${version} of ${slug} is not live. Readers see ${readers}.`);
}
