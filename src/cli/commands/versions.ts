import type { VersionSummary } from "../../shared/operations/summaries.ts";
import { problemLines } from "../../shared/problem-lines.ts";
import type { Report } from "../../shared/publish/report.ts";
import type { Client } from "../client/client.ts";
import { aligned, describeTime } from "../client/describe.ts";
import { waitUntilLive } from "../client/live.ts";

export async function versions({ api, terminal }: Client, slug: string): Promise<void> {
  const answer = await api.get<{ versions: VersionSummary[] }>(`/dashboards/${slug}/versions`);
  const rows = answer.versions.map(({ version, created_at, live }) => [
    `${version}`,
    describeTime(created_at),
    live ? "live" : "",
  ]);
  terminal.answer(answer, aligned([["VERSION", "PUBLISHED", ""], ...rows]));
}

/** Byte for byte, for a file or a pipe. */
export async function printSpec({ api, terminal }: Client, slug: string, version?: number): Promise<void> {
  const path = `/dashboards/${slug}${version === undefined ? "" : `/versions/${version}`}/spec`;
  const spec = await api.getText(path, /^application\/(yaml|json)/);
  if (terminal.json) terminal.answer({ slug, spec }, []);
  else terminal.verbatim(spec);
}

export async function restore(
  client: Client,
  slug: string,
  version: number,
  { dryRun, wait }: { dryRun?: boolean; wait?: boolean },
): Promise<void> {
  const { api, terminal } = client;
  const path = `/dashboards/${slug}/versions/${version}/restore${dryRun ? "?dry_run=true" : ""}`;
  const report = await api.send<Report>("POST", path, {});
  terminal.tell(problemLines(report.warnings, "warning"));
  const published = `Published version ${version} of ${slug} again, as version ${report.version}.`;
  if (wait && !dryRun) {
    terminal.say([published]);
    return waitUntilLive(client, report);
  }
  terminal.answer(report, [
    dryRun
      ? `Version ${version} is still good. Nothing was changed.`
      : `${published} Follow it with "islet status ${slug}".`,
  ]);
}
