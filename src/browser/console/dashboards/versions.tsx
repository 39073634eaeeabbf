import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { DashboardSummary, VersionSummary } from "../../../shared/operations/summaries.ts";
import type { Report } from "../../../shared/publish/report.ts";
import { call, path, request } from "../api.ts";
import { useAction, useLoad } from "../hooks.ts";
import { Ask } from "../parts/dialog.tsx";
import { Await, Failure, Warnings } from "../parts/feedback.tsx";
import { Button } from "../parts/forms.tsx";
import { Card, SpecText, Time } from "../parts/layout.tsx";

const PAGE = 10;

interface VersionsProps {
  dashboard: DashboardSummary;
  onRestored(): void;
}

async function newestVersions(slug: string, count: number): Promise<VersionSummary[]> {
  const found: VersionSummary[] = [];
  while (found.length < count && found.at(-1)?.version !== 1) {
    const query = found.length > 0 ? `?before=${found.at(-1)?.version}` : "";
    const { versions } = await call<{ versions: VersionSummary[] }>(
      "GET",
      path`/v1/dashboards/${slug}/versions` + query,
    );
    if (versions.length === 0) break;
    found.push(...versions);
  }
  return found.slice(0, count);
}

export function Versions({ dashboard, onRestored }: VersionsProps): VNode {
  const { slug, version: newest, live_version } = dashboard;
  const [count, setCount] = useState(PAGE);
  const loaded = useLoad(`${newest} ${live_version} ${count}`, () => newestVersions(slug, count));
  return (
    <Card title="Versions">
      <Await loaded={loaded}>
        {(versions) => (
          <ul class="rows">
            {versions.map(({ version, live, created_at }) => (
              <li key={version}>
                <span class="grow">
                  <strong>Version {version}</strong> {live && <span class="badge good">Live</span>}{" "}
                  <span class="muted">
                    <Time at={created_at} />
                  </span>
                </span>
                {version < newest && <Restore dashboard={dashboard} version={version} onRestored={onRestored} />}
              </li>
            ))}
            {versions.length === count && count < newest && (
              <li>
                <Button onClick={() => setCount(count * 3)}>Show older</Button>
              </li>
            )}
          </ul>
        )}
      </Await>
    </Card>
  );
}

/** A dry run comes first, since an old spec may open a dashboard that is private now. */
function Restore({
  dashboard: { slug, version: newest },
  version,
  onRestored,
}: VersionsProps & { version: number }): VNode {
  const [trial, setTrial] = useState<{ report: Report; text: string; expected: number }>();
  const action = useAction();
  const address = path`/v1/dashboards/${slug}/versions/${version}`;
  async function tryOut(): Promise<void> {
    const report = await call<Report>("POST", `${address}/restore?dry_run=true`, { expected: newest });
    setTrial({ report, text: await (await request("GET", `${address}/spec`)).text(), expected: newest });
  }
  return (
    <>
      <Button label={`Restore version ${version}`} busy={action.busy} onClick={() => action.run(tryOut)}>
        Restore
      </Button>
      <Failure error={action.error} />
      {trial && (
        <Ask
          title={`Restore version ${version}?`}
          verb="Restore"
          submit={() => call("POST", `${address}/restore`, { expected: trial.expected }).then(onRestored)}
          onClose={() => setTrial(undefined)}
        >
          <p>This spec is published again as version {trial.report.version}, with today's data.</p>
          <Warnings title="Before you restore it" problems={trial.report.warnings} />
          <SpecText label={`Version ${version}`} text={trial.text} />
        </Ask>
      )}
    </>
  );
}
