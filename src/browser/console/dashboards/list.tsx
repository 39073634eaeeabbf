import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { DashboardSummary } from "../../../shared/operations/summaries.ts";
import { unsavedSlugs } from "../editor/unsaved.ts";
import { useAction, useGet } from "../hooks.ts";
import { AskButton } from "../parts/dialog.tsx";
import { Await, Empty, Failure } from "../parts/feedback.tsx";
import { Button, Field, type Values } from "../parts/forms.tsx";
import { Masthead, Time } from "../parts/layout.tsx";
import { go, href } from "../route.ts";
import { isClosed, requireFreeSlug } from "../specs.ts";
import { refresh, StoppedRun } from "./refresh.tsx";
import { pollingInterval, StateBadge } from "./status.tsx";

const SEARCH_FROM = 8;

async function startSpec({ slug }: Values): Promise<void> {
  await requireFreeSlug(slug);
  go("dashboards", slug, "edit");
}

/** A private one needs a viewer link, which its own view makes. */
async function show({ slug, url }: DashboardSummary): Promise<void> {
  if (await isClosed(url)) go("dashboards", slug);
  else open(url, "_blank", "noreferrer");
}

export function DashboardList(): VNode {
  const loaded = useGet<{ dashboards: DashboardSummary[] }>("/v1/dashboards", (value) =>
    pollingInterval(value?.dashboards ?? []),
  );
  const [search, setSearch] = useState("");
  const all = loaded.value?.dashboards ?? [];
  const found = all.filter(({ slug }) => slug.includes(search.trim().toLowerCase()));
  return (
    <>
      <Masthead title="Dashboards">
        {all.length >= SEARCH_FROM && (
          <input
            type="search"
            aria-label="Search"
            placeholder="Search"
            onInput={(e) => setSearch(e.currentTarget.value)}
          />
        )}
        <AskButton text="Write a spec" title="Write a spec" verb="Start" submit={startSpec}>
          <Field label="Dashboard name" hint="Lower-case letters, digits, - and _.">
            <input name="slug" required />
          </Field>
        </AskButton>
        <a class="button" href={href("connections")}>
          From a table
        </a>
        <a class="button primary" href={href("upload")}>
          From a file
        </a>
      </Masthead>
      {unsavedSlugs().map((slug) => (
        <p key={slug} class="notice">
          You have <a href={href("dashboards", slug, "edit")}>unpublished edits to {slug}</a>.
        </p>
      ))}
      <Await loaded={loaded}>
        {() =>
          all.length === 0 ? (
            <Empty title="No dashboards yet">
              <p>
                <a href={href("upload")}>Drop a spreadsheet</a>, or try a table of{" "}
                <a href={href("connections", "self")}>the sample data</a>.
              </p>
            </Empty>
          ) : (
            <ul class="card rows">
              {found.map((dashboard) => (
                <Row key={dashboard.slug} dashboard={dashboard} onChange={loaded.reload} />
              ))}
              {found.length === 0 && <li class="muted">No dashboard's name has that in it.</li>}
            </ul>
          )
        }
      </Await>
    </>
  );
}

function Row({ dashboard, onChange }: { dashboard: DashboardSummary; onChange(): void }): VNode {
  const { slug, refreshed_at, next_refresh_at } = dashboard;
  const action = useAction();
  return (
    <li>
      <div class="grow">
        <a class="name" href={href("dashboards", slug)}>
          {slug}
        </a>{" "}
        <StateBadge dashboard={dashboard} />
        <p class="muted">
          Refreshed <Time at={refreshed_at} otherwise="never" /> · {next_refresh_at && "next "}
          <Time at={next_refresh_at} otherwise="no schedule" />
        </p>
      </div>
      <div class="actions">
        <Button
          label={`Refresh ${slug}`}
          busy={action.busy}
          onClick={() => action.run(() => refresh(slug).then(onChange))}
        >
          Refresh
        </Button>
        <a class="button" aria-label={`Edit ${slug}`} href={href("dashboards", slug, "edit")}>
          Edit
        </a>
        <Button label={`Open ${slug}`} onClick={() => action.run(() => show(dashboard))}>
          Open
        </Button>
      </div>
      <Failure error={action.error} />
      <StoppedRun dashboard={dashboard} onForced={onChange} />
    </li>
  );
}
