import { isPrivate } from "../control/access-change.ts";
import { type Author, linkUrl } from "../control/context.ts";
import { removeSurplusPreviews } from "../control/preview-removal.ts";
import type { DashboardRow, SpecText } from "../db/dashboards.ts";
import { previewName } from "../db/preview-name.ts";
import { dropVersionsBefore } from "../db/previews.ts";
import { Refusal, refusal } from "../problems.ts";
import { publish } from "../publish/publish.ts";
import type { Report } from "../publish/report.ts";
import { deleteDashboard, summarize, syncedDashboard } from "./dashboards.ts";
import { authorToken } from "./links.ts";
import type { DashboardSummary } from "./summaries.ts";

const HALF_HOUR_MS = 30 * 60_000;

/** Publishes a spec beside the dashboard of that slug. It is private if the spec, that dashboard or its last save is. */
export async function publishPreview(author: Author, slug: string, spec: SpecText): Promise<Report> {
  const preview = { private: (await isPrivate(author, slug)) || (await isPrivate(author, previewName(slug))) };
  const report = await publish(author, slug, spec, { preview });
  const row = await ofPreview(slug, (name) => syncedDashboard(author, name));
  await dropVersionsBefore(author.db, row.id, report.version);
  if (report.version === 1) await removeSurplusPreviews(author);
  return { ...report, url: await previewUrl(author, row) };
}

export function summarizePreview(author: Author, slug: string): Promise<DashboardSummary> {
  return ofPreview(slug, async (name) => {
    const url = await previewUrl(author, await syncedDashboard(author, name));
    return { ...(await summarize(author, name)), slug, url };
  });
}

export function deletePreview(author: Author, slug: string): Promise<void> {
  return ofPreview(slug, (name) => deleteDashboard(author, name));
}

async function ofPreview<Answer>(slug: string, operation: (name: string) => Promise<Answer>): Promise<Answer> {
  try {
    return await operation(previewName(slug));
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
    throw refusal(404, "not_found", `There is no preview of "${slug}".`);
  }
}

/** A token lasts 30 to 60 minutes. Its end is rounded, so that most saves keep the address of the last. */
async function previewUrl(author: Author, row: DashboardRow): Promise<string> {
  if (!(await isPrivate(author, row.slug))) return linkUrl(author, row.link);
  const expiry = (Math.floor(Date.now() / HALF_HOUR_MS) + 2) * HALF_HOUR_MS;
  return linkUrl(author, await authorToken(author, row.link, expiry));
}
