import { pointerName } from "../access/access.ts";
import type { Pointer } from "../access/pointer.ts";
import { asksMore, rulesOf } from "../access/rules.ts";
import { type DashboardRow, findDashboard, readCommitted } from "../db/dashboards.ts";
import { findVersionView } from "../db/versions.ts";
import { logError } from "../log/log.ts";
import type { View } from "../model/view.ts";
import { type Problem, refusal } from "../problems.ts";
import { pointerDocument } from "../storage/documents.ts";
import type { Author } from "./context.ts";

/** Whether the newest version under this name is. */
export async function isPrivate({ db, workspaceId }: Author, name: string): Promise<boolean> {
  const row = await findDashboard(db, workspaceId, name);
  return row !== undefined && (await readCommitted(db, row.id))?.view.private === true;
}

/** What a new version does to who sees what. An old spec, restored, is an easy way to open a dashboard by mistake. */
export async function accessChange(
  { db }: Author,
  current: DashboardRow | undefined,
  view: View,
): Promise<{ tightens: boolean; warnings: Problem[] }> {
  const earlier = current && (await findVersionView(db, current.id, current.version));
  if (!earlier) return { tightens: false, warnings: [] };
  const [before, after] = [rulesOf(earlier), rulesOf(view)];
  const kept = before.rowFilters.filter(({ dataset }) => view.datasets.some(({ key }) => key === dataset));
  const loosens =
    asksMore({ ...before, rowFilters: kept }, after) || (before.rowFilters.length > 0 && after.rowFilters.length === 0);
  const message = after.private
    ? `Version ${current.version} has a "row_filter" that this one lacks, so a viewer token may see more rows.`
    : `Version ${current.version} is private and this one is not. Anyone who has the link will see all of it.`;
  return {
    tightens: asksMore(after, before),
    warnings: loosens ? [{ code: "access_loosened", path: "/access", message }] : [],
  };
}

/** The object keeps trying a pointer that the bucket won't take. An author who has shut readers out must know of that. */
export function requireInForce(author: Author, link: string, version: number): Promise<void> {
  return requirePointer(author, link, (pointer) => pointer !== null && pointer.access.version >= version);
}

export function requireClosed(author: Author, link: string): Promise<void> {
  return requirePointer(author, link, (pointer) => pointer === null);
}

async function requirePointer(
  { env }: Author,
  link: string,
  holds: (pointer: Pointer | null) => boolean,
): Promise<void> {
  try {
    if (holds((await pointerDocument(env.SNAPSHOTS, await pointerName(link)).find())?.value ?? null)) return;
  } catch (error) {
    logError("storage_failed", error);
  }
  const message = "The change is saved, but readers may still get in as before. Islet keeps trying to apply it.";
  throw refusal(503, "sync_pending", message);
}
