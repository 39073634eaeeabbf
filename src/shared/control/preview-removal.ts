import { markDeleted } from "../db/dashboards.ts";
import { previewName } from "../db/preview-name.ts";
import { type PreviewRow, previewsOf, previewsSavedBefore } from "../db/previews.ts";
import { isPrivate } from "./access-change.ts";
import type { Author, ControlPlane } from "./context.ts";
import { logSyncFailure, syncDashboard } from "./sync.ts";

export const MAX_PREVIEWS = 20;
export const PREVIEW_HOURS = 8;
const MAX_SWEPT_AT_ONCE = 200;

async function remove(control: ControlPlane, previews: Omit<PreviewRow, "connectionId">[]): Promise<void> {
  for (const { workspaceId, slug } of previews) {
    const id = await markDeleted(control.db, workspaceId, slug);
    if (!id) continue;
    // The cron trigger finishes a delete whose sync was lost.
    await syncDashboard(control, id).catch((error: unknown) => logSyncFailure(id, error));
  }
}

/** The oldest give way, so that saving a preview is never refused for want of room. */
export async function removeSurplusPreviews(author: Author): Promise<void> {
  await remove(author, (await previewsOf(author.db, author.workspaceId)).slice(MAX_PREVIEWS));
}

/** Nobody can list previews, so they must not stand in the way of removing a connection. */
export async function removePreviewsOn(author: Author, connectionId: string): Promise<void> {
  const previews = await previewsOf(author.db, author.workspaceId);
  await remove(
    author,
    previews.filter((preview) => preview.connectionId === connectionId),
  );
}

/** A link to a preview must not outlast the dashboard's turning private. */
export async function removeOpenPreview(author: Author, slug: string): Promise<void> {
  const name = previewName(slug);
  if (!(await isPrivate(author, name))) await remove(author, [{ workspaceId: author.workspaceId, slug: name }]);
}

export async function sweepPreviews(control: ControlPlane, now: number): Promise<void> {
  const oldest = new Date(now - PREVIEW_HOURS * 3_600_000);
  await remove(control, await previewsSavedBefore(control.db, oldest, MAX_SWEPT_AT_ONCE));
}
