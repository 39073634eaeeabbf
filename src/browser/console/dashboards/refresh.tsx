import type { VNode } from "preact";
import type { DashboardSummary } from "../../../shared/operations/summaries.ts";
import { call, path } from "../api.ts";
import { AskButton } from "../parts/dialog.tsx";
import { Problems } from "../parts/feedback.tsx";
import { isStopped } from "./status.tsx";

export function refresh(slug: string, force = false): Promise<void> {
  return call("POST", path`/v1/dashboards/${slug}/refresh`, { body: { force } });
}

/** Why the last run did not land, and for a held one the way to land it. */
export function StoppedRun({ dashboard, onForced }: { dashboard: DashboardSummary; onForced(): void }): VNode | null {
  const { slug, last_run: run, refreshed_at } = dashboard;
  if (!isStopped(run)) return null;
  const isHeld = run.status === "held";
  return (
    <div class={`notice ${isHeld ? "" : "bad"}`}>
      <strong>The last refresh {isHeld ? "was held" : "failed"}.</strong>{" "}
      {refreshed_at ? "Readers keep the earlier figures." : "Readers have no figures yet."}
      <Problems problems={run.problems} />
      {isHeld && (
        <AskButton
          text="Land it anyway"
          title={`Land ${slug} without its checks?`}
          verb="Land it"
          danger
          submit={() => refresh(slug, true).then(onForced)}
        >
          <p>The source is read again, and readers get those figures even if checks fail. The earlier ones are gone.</p>
          <Problems problems={run.problems} />
        </AskButton>
      )}
    </div>
  );
}
