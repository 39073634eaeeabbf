import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { counted } from "../../../shared/words.ts";
import { AskButton } from "../parts/dialog.tsx";
import { Empty, Failure, Working } from "../parts/feedback.tsx";
import { Button } from "../parts/forms.tsx";
import { Masthead } from "../parts/layout.tsx";
import { href } from "../route.ts";
import type { VersionedText } from "../specs.ts";
import type { CodeView, createCodeView } from "./code-view.ts";
import { Findings, marksOf } from "./findings.tsx";
import { PreviewPane } from "./preview-pane.tsx";
import { PublishButton } from "./publish-button.tsx";
import { type Edit, useEdit } from "./use-edit.ts";
import { usePreview, type Verdict } from "./use-preview.ts";

const MANUAL_KEY = "islet.manual-preview";

interface WorkbenchProps {
  slug: string;
  opened: VersionedText;
  createCodeView: typeof createCodeView;
}

function standing({ isDirty, saved, base }: Edit): string {
  if (isDirty) return base ? `Unpublished edits to version ${base}` : "Not published yet";
  return saved.version ? `Version ${saved.version} is published` : "Not published yet";
}

export function Workbench({ slug, opened, createCodeView }: WorkbenchProps): VNode {
  const edit = useEdit(slug, opened);
  const [isLive, setLive] = useState(() => !localStorage.getItem(MANUAL_KEY));
  const preview = usePreview(slug, edit.text, isLive);
  const [published, setPublished] = useState<Verdict>();
  const verdict = published?.text === edit.text ? published : preview.verdict;
  const isCurrent = verdict?.text === edit.text;
  const marks = useMemo(() => marksOf(verdict), [verdict]);

  const parent = useRef<HTMLDivElement>(null);
  const code = useRef<CodeView | null>(null);
  useLayoutEffect(() => {
    code.current = createCodeView(parent.current as HTMLElement, edit.text, edit.setText);
    return code.current.destroy;
  }, []);
  // An older text's lines may have moved.
  useEffect(() => void (isCurrent && code.current?.mark(marks)), [marks, isCurrent]);

  async function take(spec: VersionedText): Promise<void> {
    edit.setSaved(spec);
    code.current?.replace(spec.text);
  }
  function previewNow(): void {
    setPublished(undefined);
    preview.send();
  }
  function chooseLive(live: boolean): void {
    localStorage.setItem(MANUAL_KEY, live ? "" : "yes");
    setLive(live);
  }
  const outcome = verdict?.error ? counted(marks.length, "problem") : "No problems";
  const back = edit.saved.version ? <a href={href("dashboards", slug)}>Runs and sharing</a> : undefined;
  return (
    <>
      <Masthead
        title={slug}
        note={
          <span role="status">
            {standing(edit)}
            {back && <> · {back}</>}
          </span>
        }
      >
        {edit.isDirty && (
          <AskButton
            text="Discard edits"
            title="Discard your edits?"
            verb="Discard"
            danger
            submit={() => take(edit.saved)}
          >
            <p>The text goes back to {edit.saved.version ? `version ${edit.saved.version}` : "the example"}.</p>
          </AskButton>
        )}
        <PublishButton slug={slug} edit={edit} onVerdict={setPublished} onTake={take} />
      </Masthead>
      {isCurrent && verdict === published && published?.error && (
        <Failure error={new Error(`Not published. ${published.error.message}`)} />
      )}
      <div class="workbench">
        <section class="card source" aria-label="Editor">
          <div class="code-view" ref={parent} />
          <div class="actions bar">
            <strong class="grow" role="status">
              {isCurrent ? outcome : isLive || preview.busy ? "Checking…" : "Not checked"}
            </strong>
            <label class="check">
              <input type="checkbox" checked={isLive} onChange={(event) => chooseLive(event.currentTarget.checked)} />
              Preview as I type
            </label>
            <Button busy={preview.busy} onClick={previewNow}>
              Preview
            </Button>
          </div>
          <Findings marks={marks} onPick={(line) => code.current?.goTo(line)} />
          <p class="unseen">Tab indents. To leave the editor, press Escape and then Tab.</p>
        </section>
        <section class="preview" aria-label="Preview">
          {preview.shown && preview.verdict?.error && (
            <p class="notice">This preview is of your last text that had no problems.</p>
          )}
          {preview.shown && <PreviewPane report={preview.shown} />}
          {!preview.shown && preview.busy && <Working>Reading the data…</Working>}
          {!preview.shown && !preview.busy && (
            <Empty title="No preview yet">
              <p>{preview.verdict ? "It appears once the spec has no problems." : "Press Preview to see one."}</p>
            </Empty>
          )}
        </section>
      </div>
    </>
  );
}
