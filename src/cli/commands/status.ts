import type { DashboardSummary } from "../../shared/operations/summaries.ts";
import type { Run } from "../../shared/runs/dashboard-api.ts";
import type { Client } from "../client/client.ts";
import { aligned, describeRun, describeTime, runProblemLines } from "../client/describe.ts";

export async function status({ api, terminal }: Client, slug: string): Promise<void> {
  const answer = await api.get<DashboardSummary>(`/dashboards/${slug}`);
  const { version, live_version, last_run } = answer;
  const notLive = answer.state === "ready" ? "readers see only its in-file data so far" : "none is live yet";
  const live = live_version === null ? notLive : `readers see version ${live_version}`;
  const facts = aligned([
    ["Dashboard", answer.slug],
    ["State", answer.state],
    ["Version", live_version === version ? `${version}` : `${version} (${live})`],
    ["Link", answer.url],
    ["Refreshed", describeTime(answer.refreshed_at)],
    ["Next refresh", describeTime(answer.next_refresh_at)],
    ["Last run", last_run ? describeRun(last_run) : "-"],
  ]);
  terminal.answer(answer, [...facts, ...runProblemLines(last_run)]);
}

export async function runs({ api, terminal }: Client, slug: string): Promise<void> {
  const answer = await api.get<{ runs: Run[] }>(`/dashboards/${slug}/runs`);
  const rows = answer.runs.map((run) => [
    describeTime(run.started_at),
    describeRun(run),
    run.problems[0]?.message ?? "",
  ]);
  terminal.answer(answer, aligned([["STARTED", "RESULT", "FIRST PROBLEM"], ...rows]));
}
