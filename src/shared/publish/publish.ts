import { PINNED_REUSE_MS } from "../access/pointer.ts";
import { accessChange, requireInForce } from "../control/access-change.ts";
import { type Author, linkUrl } from "../control/context.ts";
import { holds, versionChanged } from "../control/precondition.ts";
import { removeOpenPreview } from "../control/preview-removal.ts";
import { syncAfterCommit } from "../control/sync.ts";
import { findDashboard, type NewVersion, type Precondition, type SpecText, saveVersion } from "../db/dashboards.ts";
import { previewName } from "../db/preview-name.ts";
import { requireRoom } from "../db/quotas.ts";
import { refusal } from "../problems.ts";
import { dashboardStub } from "../runs/dashboard-stub.ts";
import { checkSpec } from "./check/check.ts";
import type { Report } from "./report.ts";

export interface PublishOptions {
  dryRun?: boolean;
  expected?: Precondition;
  /** Keeps it apart from the dashboard. `private` makes it so, whatever the spec says. */
  preview?: { private: boolean };
}

function makePreview(version: NewVersion, isPrivate: boolean): void {
  version.cron = null;
  version.notify = null;
  if (isPrivate) version.view.private = true;
  // It would hold one save against the last, and not against what readers see.
  for (const extract of version.extracts) extract.checks &&= extract.checks.filter(({ kind }) => kind !== "max_change");
}

/** Checks a spec and, unless this is a dry run, makes it the dashboard's newest version. */
export async function publish(
  author: Author,
  slug: string,
  spec: SpecText,
  { dryRun, expected, preview }: PublishOptions,
): Promise<Report> {
  const { db, workspaceId } = author;
  const name = preview ? previewName(slug) : slug;
  const current = await findDashboard(db, workspaceId, name);
  if (!holds(expected, current?.version)) throw versionChanged(slug, current?.version);
  if (!current && !preview) await requireRoom(db, workspaceId, "dashboards");
  const before = current && (await dashboardStub(author.env.DASHBOARD, current.id).status());
  const { version, findings, seed } = await checkSpec(author, slug, spec);
  if (preview) makePreview(version, preview.private);
  const access = await accessChange(author, current, version.view);
  if (!preview) findings.warnings.push(...access.warnings);

  if (dryRun) {
    const state = seed ? "ready" : (before?.state ?? "updating");
    if (!current) return { slug, version: 1, url: null, state, ...findings };
    return { slug, version: current.version + 1, url: linkUrl(author, current.link), state, ...findings };
  }

  // Another publish may have got in while this one was checked.
  const saved = await saveVersion(db, workspaceId, name, version, expected);
  if (!saved) throw versionChanged(slug, (await findDashboard(db, workspaceId, name))?.version);
  if (!preview && version.view.private) await removeOpenPreview(author, slug);
  const seeding = seed && { seed, revision: saved.revision, after: before?.snapshot ?? null };
  const status = await syncAfterCommit(author, saved.id, seeding);
  if (!status) throw refusal(409, "deleted", `"${slug}" was deleted while it was being published.`);
  if (current && version.view.private) await requireInForce(author, saved.link, saved.version);
  // By the time that the author is answered, no isolate still holds the old terms.
  if (access.tightens) await scheduler.wait(PINNED_REUSE_MS);
  return { slug, version: saved.version, url: linkUrl(author, saved.link), state: status.state, ...findings };
}
