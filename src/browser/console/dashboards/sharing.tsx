import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { DashboardSummary, ViewerToken } from "../../../shared/operations/summaries.ts";
import { saveFile } from "../../save.ts";
import { call, path, request } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { AskButton } from "../parts/dialog.tsx";
import { Await, Warnings } from "../parts/feedback.tsx";
import { Copyable, Field, type Values } from "../parts/forms.tsx";
import { Card } from "../parts/layout.tsx";
import { isClosed } from "../specs.ts";

const LIFETIMES = {
  "1 hour": 3600,
  "1 day": 86_400,
  "7 days": 7 * 86_400,
  "30 days": 30 * 86_400,
  "1 year": 365 * 86_400,
};

/** Each line is `dimension = member`. Members stay text, so that a long id keeps its digits. */
function filtersOf(text = ""): Record<string, { in: string[] }> {
  const filters = new Map<string, { in: string[] }>();
  for (const line of text.split("\n").filter((each) => each.trim())) {
    const [, dimension, member] = /^\s*([^=\s]+)\s*=\s*(\S.*?)\s*$/.exec(line) ?? [];
    if (!member) throw new Error(`Write "${line.trim()}" as dimension = member.`);
    filters.set(dimension, { in: [...(filters.get(dimension)?.in ?? []), member] });
  }
  return Object.fromEntries(filters);
}

async function download(slug: string): Promise<void> {
  const response = await request("GET", path`/v1/dashboards/${slug}/file?include_rows=true`);
  // As a page, the file would have this origin, and its author's script could read the token.
  saveFile(new Blob([await response.blob()], { type: "application/octet-stream" }), `${slug}.html`);
}

export function Link({ label, url }: { label: string; url: string }): VNode {
  return (
    <div class="actions">
      <Copyable label={label} text={url} />
      <a class="button" href={url} target="_blank" rel="noreferrer" aria-label={`Open the ${label.toLowerCase()}`}>
        Open
      </a>
    </div>
  );
}

export function Sharing({ dashboard, onRotated }: { dashboard: DashboardSummary; onRotated(): void }): VNode {
  const { slug, url, version, live_version } = dashboard;
  const closed = useLoad(
    `${url} ${version} ${live_version}`,
    () => isClosed(url),
    () => 10_000,
  );
  const [viewer, setViewer] = useState<ViewerToken>();
  async function makeViewerLink({ seconds, filters }: Values): Promise<void> {
    const body = { expires_in: Number(seconds), filters: filtersOf(filters) };
    setViewer(await call<ViewerToken>("POST", path`/v1/dashboards/${slug}/viewer-tokens`, { body }));
  }
  async function rotate(): Promise<void> {
    await call("POST", path`/v1/dashboards/${slug}/link`).finally(onRotated);
    setViewer(undefined);
  }
  return (
    <Card title="Share">
      <Await loaded={closed}>
        {(isPrivate) => (
          <>
            <p class="muted">
              {isPrivate
                ? "This dashboard is private: only a viewer link opens it."
                : "Anyone who has this link can read it."}
            </p>
            {!isPrivate && <Link label="Link" url={url} />}
          </>
        )}
      </Await>
      {viewer && (
        <>
          <p class="muted">This viewer link works until {new Date(viewer.expires_at).toLocaleString()}.</p>
          <Link label="Viewer link" url={viewer.url} />
          <Warnings title="Before you send it" problems={viewer.warnings} />
        </>
      )}
      <div class="actions">
        <AskButton text="Make a viewer link" title="Make a viewer link" verb="Make link" submit={makeViewerLink}>
          <Field label="Works for">
            <select name="seconds">
              {Object.entries(LIFETIMES).map(([name, seconds]) => (
                <option key={name} value={seconds}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
          <Field
            label="Only these rows"
            optional
            hint="One dimension = member on each line. Its reader can't lift them."
          >
            <textarea name="filters" class="code" rows={3} placeholder="region = eu" />
          </Field>
        </AskButton>
        <AskButton text="Replace the link" title="Replace the link?" verb="Replace" danger submit={rotate}>
          <p>The link and all viewer links stop working within seconds. Readers will need the new one.</p>
        </AskButton>
        <AskButton text="Download" title="Download as one file" verb="Download" submit={() => download(slug)}>
          <p>The file works offline. It holds the dashboard's rows, so whoever gets it can read them all.</p>
        </AskButton>
      </div>
    </Card>
  );
}
