import type { VNode } from "preact";
import type { DashboardSummary } from "../../../shared/operations/summaries.ts";
import { counted } from "../../../shared/words.ts";
import { isRefusal } from "../../refusals.ts";
import { call, path } from "../api.ts";
import { forgetUnsaved } from "../editor/unsaved.ts";
import { useAction, useGet } from "../hooks.ts";
import { AskButton } from "../parts/dialog.tsx";
import { Await, Empty, Failure } from "../parts/feedback.tsx";
import { Button } from "../parts/forms.tsx";
import { Masthead, Time } from "../parts/layout.tsx";
import { go, href } from "../route.ts";
import { refresh, StoppedRun } from "./refresh.tsx";
import { Runs } from "./runs.tsx";
import { Sharing } from "./sharing.tsx";
import { pollingInterval, StateBadge } from "./status.tsx";
import { Versions } from "./versions.tsx";

export function DashboardDetail({ slug }: { slug: string }): VNode {
  const loaded = useGet<DashboardSummary>(path`/v1/dashboards/${slug}`, (value) => pollingInterval([value]));
  const action = useAction();
  const isMissing = isRefusal(loaded.error, 404);
  async function remove(): Promise<void> {
    await call("DELETE", path`/v1/dashboards/${slug}`, { expected: loaded.value?.version });
    forgetUnsaved(slug);
    go("dashboards");
  }
  return (
    <>
      <Masthead title={slug} above={<a href={href("dashboards")}>Dashboards</a>}>
        {loaded.value && !isMissing && (
          <>
            <AskButton text="Delete" title={`Delete ${slug}?`} verb="Delete" danger submit={remove}>
              <p>Its link stops working, and its {counted(loaded.value.version, "version")} can't be brought back.</p>
            </AskButton>
            <Button busy={action.busy} onClick={() => action.run(() => refresh(slug).then(loaded.reload))}>
              Refresh
            </Button>
            <a class="button primary" href={href("dashboards", slug, "edit")}>
              Edit
            </a>
          </>
        )}
      </Masthead>
      <Failure error={action.error} />
      {isMissing ? (
        <Empty title="No such dashboard">
          <p>It may have been deleted.</p>
        </Empty>
      ) : (
        <Await loaded={loaded}>
          {(dashboard) => (
            <>
              <StoppedRun dashboard={dashboard} onForced={loaded.reload} />
              <Facts dashboard={dashboard} />
              <Sharing dashboard={dashboard} onRotated={loaded.reload} />
              <div class="columns">
                <Runs dashboard={dashboard} />
                <Versions dashboard={dashboard} onRestored={loaded.reload} />
              </div>
            </>
          )}
        </Await>
      )}
    </>
  );
}

function Facts({ dashboard }: { dashboard: DashboardSummary }): VNode {
  const { version, live_version, refreshed_at, next_refresh_at } = dashboard;
  const facts = {
    State: <StateBadge dashboard={dashboard} />,
    Refreshed: <Time at={refreshed_at} otherwise="never" />,
    "Next refresh": <Time at={next_refresh_at} otherwise="on request" />,
    "Readers see": live_version ? `Version ${live_version}${live_version < version ? ` of ${version}` : ""}` : "-",
  };
  return (
    <dl class="facts">
      {Object.entries(facts).map(([name, fact]) => (
        <div key={name} class="card">
          <dt>{name}</dt>
          <dd>{fact}</dd>
        </div>
      ))}
    </dl>
  );
}
