import type { DashboardSummary, Report } from "../../shared/publish/report.ts";
import type { Client } from "../client/client.ts";
import { describeRun, problemLines, runProblemLines } from "../client/describe.ts";
import { Failure } from "../client/failure.ts";
import { reportLines } from "../client/report-lines.ts";
import { type OpenedSpec, openSpec } from "../client/spec-file.ts";
import { isOpen, waitForRun } from "../client/wait.ts";

function summary(report: Report, dryRun: boolean): string[] {
  const { slug, version } = report;
  return [
    dryRun ? `The spec is good. It would be version ${version} of ${slug}.` : `Published ${slug}, version ${version}.`,
    ...reportLines(report).map((line) => `  ${line}`),
  ];
}

/** A version whose data is already live starts no run, so this waits on the version and not on a run. */
async function waitUntilLive({ api, terminal }: Client, report: Report, file: OpenedSpec): Promise<void> {
  const { slug, version } = report;
  let waited = false;
  const status = await waitForRun(
    terminal,
    () => api.get<DashboardSummary>(`/dashboards/${slug}`),
    ({ live_version, last_run }) => {
      if ((live_version ?? 0) >= version || !isOpen(last_run)) return undefined;
      waited = true;
      return last_run;
    },
  );
  const { state, last_run: run } = status;
  const isLive = status.live_version === version;
  if (run && (waited || !isLive)) {
    terminal.tell(runProblemLines({ ...run, problems: file.locate(run.problems) }, file));
    terminal.say([`Refresh ${describeRun(run)}.`]);
  }
  terminal.answer({ ...report, state, last_run: run }, isLive ? [`Ready at ${status.url}`] : []);
  if (isLive) return;
  if (status.version > version) throw new Failure(`Version ${status.version} was published meanwhile, in its place.`);
  const beforeAny = state === "ready" ? "only its in-file data" : "no figures";
  const readers = status.live_version === null ? beforeAny : `version ${status.live_version}`;
  throw new Failure(`Version ${version} of ${slug} is not live. Readers see ${readers}.`);
}

export async function publish(
  client: Client,
  path: string,
  { dryRun = false, wait = false }: { dryRun?: boolean; wait?: boolean },
): Promise<void> {
  const { api, terminal } = client;
  const file = await openSpec(path);
  const report = await api.sendSpec<Report>(`/dashboards/${file.slug}${dryRun ? "?dry_run=true" : ""}`, file);
  if (!terminal.json) {
    terminal.tell([
      ...problemLines(report.warnings, "warning", file),
      ...problemLines(report.advisories, "note", file),
    ]);
  }
  terminal.say(summary(report, dryRun));
  if (dryRun) return terminal.answer(report, ["Nothing was changed."]);
  if (wait) return waitUntilLive(client, report, file);
  const readers =
    report.state === "ready"
      ? "If it needs new data, readers keep the last version until that is in."
      : "Readers see it once its data is in.";
  terminal.answer(report, [`${readers} Follow that with "islet status ${file.slug}".`, `${report.url}`]);
}
