import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { DashboardSummary } from "../../../shared/operations/summaries.ts";
import type { Problem } from "../../../shared/problems.ts";
import { isRefusal } from "../../refusals.ts";
import { call, path, unlessMissing } from "../api.ts";
import { useAction } from "../hooks.ts";
import { Ask } from "../parts/dialog.tsx";
import { Problems } from "../parts/feedback.tsx";
import { Button } from "../parts/forms.tsx";
import { isClosed, publishSpec, readSpec, type VersionedText } from "../specs.ts";
import { Conflict } from "./conflict.tsx";
import type { Edit } from "./use-edit.ts";
import type { Verdict } from "./use-preview.ts";

interface PublishProps {
  slug: string;
  edit: Edit;
  onVerdict(verdict: Verdict): void;
  onTake(theirs: VersionedText): void;
}

/** Only a private dashboard can be opened wider, so only that one pays for a dry run. */
async function loosening(slug: string, spec: VersionedText): Promise<Problem[]> {
  if (spec.version === undefined) return [];
  const current = await unlessMissing(call<DashboardSummary>("GET", path`/v1/dashboards/${slug}`));
  if (!current || !(await isClosed(current.url))) return [];
  return (await publishSpec(slug, spec, true)).warnings.filter(({ code }) => code === "access_loosened");
}

export function PublishButton({ slug, edit, onVerdict, onTake }: PublishProps): VNode {
  const [conflict, setConflict] = useState<{ theirs?: VersionedText }>();
  const [loosened, setLoosened] = useState<{ problems: Problem[]; version?: number }>();
  const action = useAction();
  const { text } = edit;

  async function attempt(version: number | undefined, mayLoosen: boolean): Promise<void> {
    const problems = mayLoosen ? [] : await loosening(slug, { text, version });
    if (problems.length > 0) return setLoosened({ problems, version });
    const report = await publishSpec(slug, { text, version });
    edit.setSaved({ text, version: report.version });
    onVerdict({ text, report });
  }
  async function explain(error: unknown): Promise<void> {
    if (!isRefusal(error, 412)) throw error;
    setConflict({ theirs: await readSpec(slug) });
  }
  function publish(version: number | undefined, mayLoosen = false): Promise<void> {
    setConflict(undefined);
    const report = (error: Error): void => onVerdict({ text, error });
    return action.run(() => attempt(version, mayLoosen).catch(explain).catch(report));
  }
  return (
    <>
      <Button kind="primary" busy={action.busy} onClick={() => publish(edit.base)}>
        Publish
      </Button>
      {conflict && (
        <Conflict
          theirs={conflict.theirs}
          onOverwrite={() => publish(conflict.theirs?.version)}
          onTake={(theirs) => {
            setConflict(undefined);
            onTake(theirs);
          }}
          onClose={() => setConflict(undefined)}
        />
      )}
      {loosened && (
        <Ask
          title="Let readers see more?"
          verb="Publish anyway"
          danger
          submit={() => publish(loosened.version, true)}
          onClose={() => setLoosened(undefined)}
        >
          <Problems problems={loosened.problems} />
        </Ask>
      )}
    </>
  );
}
