import type { VNode } from "preact";
import type { DashboardSummary } from "../../../shared/operations/summaries.ts";
import { isOpen } from "../../../shared/operations/waiting.ts";
import type { Report } from "../../../shared/publish/report.ts";
import { call, path } from "../api.ts";
import { isStopped, pollingInterval, RunBadge } from "../dashboards/status.tsx";
import { useLoad } from "../hooks.ts";
import { Await, Warnings } from "../parts/feedback.tsx";
import { Frame } from "../parts/layout.tsx";

/** A preview that needs other data shows its last version until that lands, and says so. */
export function PreviewPane({ report }: { report: Report }): VNode {
  const loaded = useLoad(
    `${report.version} ${report.url}`,
    () => call<DashboardSummary>("GET", path`/v1/previews/${report.slug}`),
    (value) => pollingInterval([value]),
  );
  return (
    <Await loaded={loaded}>
      {({ url, version, live_version, snapshot, last_run: run }) => (
        <>
          {version > report.version && (
            <p class="notice">A later edit, perhaps someone else's, has replaced this preview.</p>
          )}
          {isOpen(run) && live_version !== version && (
            <p class="notice">
              <RunBadge run={run} /> The preview shows your edit once its data is read.
            </p>
          )}
          {isStopped(run) && (
            <Warnings title="The preview's data did not land, so it lacks your edit" problems={run.problems} />
          )}
          <Frame key={`${live_version} ${snapshot}`} url={url} title="Preview" />
        </>
      )}
    </Await>
  );
}
