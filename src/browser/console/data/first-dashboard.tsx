import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Draft } from "../../../shared/draft/answer.ts";
import type { Report } from "../../../shared/publish/report.ts";
import { isRefusal } from "../../refusals.ts";
import { call } from "../api.ts";
import { Link } from "../dashboards/sharing.tsx";
import { keepUnsaved } from "../editor/unsaved.ts";
import { useAction } from "../hooks.ts";
import { Failure, Warnings, Working } from "../parts/feedback.tsx";
import { Button } from "../parts/forms.tsx";
import { Card, Frame } from "../parts/layout.tsx";
import { go, href } from "../route.ts";
import { publishSpec } from "../specs.ts";

/** Drafts a spec for a table and publishes it, under a name that no dashboard has. */
export function FirstDashboard({ connection, table }: { connection: string; table: string }): VNode {
  const [draft, setDraft] = useState<Draft>();
  const [report, setReport] = useState<Report>();
  const action = useAction();
  async function publish({ slug, spec }: Draft): Promise<void> {
    setDraft({ slug, spec });
    setReport(await publishSpec(slug, { text: spec }));
  }
  const start = (): Promise<void> =>
    action.run(() => call<Draft>("POST", "/v1/drafts", { body: { connection, table } }).then(publish));
  useEffect(() => void start(), []);

  if (report) return <Published report={report} />;
  if (!action.error)
    return <Working>{draft ? "Publishing the dashboard…" : "Looking at the table's columns…"}</Working>;
  if (!draft) return <Failure error={action.error} retry={start} />;
  function mend({ slug, spec }: Draft): void {
    keepUnsaved(slug, { text: spec });
    go("dashboards", slug, "edit");
  }
  return (
    <Card title="The first draft was not published">
      <Failure error={action.error} retry={start} />
      {isRefusal(action.error, 422) && (
        <div class="actions">
          <Button onClick={() => mend(draft)}>Mend it in the editor</Button>
        </div>
      )}
    </Card>
  );
}

function Published({ report: { slug, url, warnings } }: { report: Report }): VNode {
  return (
    <>
      <Card title={`${slug} is published`}>
        <p class="muted">
          Anyone who has this link can read it. The measures are a guess from the columns, so check them.
        </p>
        {url && <Link label="Link" url={url} />}
        <Warnings title="What may be a mistake" problems={warnings} />
        <div class="actions">
          <a class="button primary" href={href("dashboards", slug, "edit")}>
            Edit the spec
          </a>
          <a class="button" href={href("dashboards", slug)}>
            Runs and sharing
          </a>
        </div>
      </Card>
      {url && <Frame url={url} title={`The dashboard ${slug}`} />}
    </>
  );
}
