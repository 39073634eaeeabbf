import type { VNode } from "preact";
import type { DashboardSummary } from "../../../shared/operations/summaries.ts";
import type { Run } from "../../../shared/runs/dashboard-api.ts";
import { counted } from "../../../shared/words.ts";
import { call, path } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { Await, Problems } from "../parts/feedback.tsx";
import { Card, Time } from "../parts/layout.tsx";
import { pollingInterval, RunBadge } from "./status.tsx";

function outcomeOf({ rows, started_at, finished_at }: Run): string {
  if (!started_at || !finished_at) return "";
  return `${counted(rows, "row")} in ${((Date.parse(finished_at) - Date.parse(started_at)) / 1000).toFixed(1)} s`;
}

export function Runs({ dashboard }: { dashboard: DashboardSummary }): VNode {
  const { slug, last_run } = dashboard;
  const loaded = useLoad(
    `${last_run?.id} ${last_run?.status}`,
    () => call<{ runs: Run[] }>("GET", path`/v1/dashboards/${slug}/runs`),
    () => pollingInterval([dashboard]),
  );
  return (
    <Card title="Runs">
      <Await loaded={loaded}>
        {({ runs }) => (
          <ul class="rows">
            {runs.length === 0 && <li class="muted">None yet.</li>}
            {runs.map((run) => (
              <li key={run.id}>
                <RunBadge run={run} />
                <span class="grow">{outcomeOf(run)}</span>
                <span class="muted">
                  <Time at={run.finished_at ?? run.started_at} otherwise="" />
                </span>
                <Problems problems={run.problems} />
                {run.notification?.status === "failed" && (
                  <Problems problems={[{ message: `The webhook was not told: ${run.notification.error}` }]} />
                )}
              </li>
            ))}
          </ul>
        )}
      </Await>
    </Card>
  );
}
