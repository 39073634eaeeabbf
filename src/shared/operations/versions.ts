import type { Author } from "../control/context.ts";
import type { SpecText } from "../db/dashboards.ts";
import { findVersionSpec, versionsBefore } from "../db/versions.ts";
import { refusal } from "../problems.ts";
import { type PublishOptions, publish } from "../publish/publish.ts";
import type { Report } from "../publish/report.ts";
import { dashboardStub } from "../runs/dashboard-stub.ts";
import { syncedDashboard } from "./dashboards.ts";
import type { VersionSummary } from "./summaries.ts";

export const VERSIONS_LISTED = 200;

/** Newest first. `before` pages back. */
export async function listVersions(author: Author, slug: string, before?: number): Promise<VersionSummary[]> {
  const { id, version: newest } = await syncedDashboard(author, slug);
  const [rows, { live_version }] = await Promise.all([
    versionsBefore(author.db, id, before ?? newest + 1, VERSIONS_LISTED),
    dashboardStub(author.env.DASHBOARD, id).status(),
  ]);
  return rows.map(({ version, createdAt }) => ({
    version,
    created_at: createdAt.toISOString(),
    live: version === live_version,
  }));
}

export async function readVersionSpec(author: Author, slug: string, version: number): Promise<SpecText> {
  const { id, version: newest } = await syncedDashboard(author, slug);
  const spec = await findVersionSpec(author.db, id, version);
  if (!spec) throw refusal(404, "not_found", `"${slug}" has no version ${version}. Its newest is ${newest}.`);
  return spec;
}

/** Publishes an earlier spec as a new version. It is checked again, since the source may have changed. */
export async function restoreVersion(
  author: Author,
  slug: string,
  version: number,
  { dryRun, expected = "*" }: PublishOptions,
): Promise<Report> {
  return publish(author, slug, await readVersionSpec(author, slug, version), { dryRun, expected });
}
