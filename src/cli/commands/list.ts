import type { DashboardSummary } from "../../shared/operations/summaries.ts";
import type { Client } from "../client/client.ts";
import { aligned, describeTime } from "../client/describe.ts";

const HEADINGS = ["SLUG", "STATE", "REFRESHED", "LAST RUN", "LINK"];

export async function list({ api, terminal }: Client): Promise<void> {
  const answer = await api.get<{ dashboards: DashboardSummary[] }>("/dashboards");
  const rows = answer.dashboards.map(({ slug, state, refreshed_at, last_run, url }) => [
    slug,
    state,
    describeTime(refreshed_at),
    last_run?.status ?? "-",
    url,
  ]);
  const none = ['There are no dashboards. Publish one with "islet publish FILE".'];
  terminal.answer(answer, rows.length > 0 ? aligned([HEADINGS, ...rows]) : none);
}
