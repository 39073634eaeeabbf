import { and, eq, inArray, lt, not, notLike, type SQL, sql } from "drizzle-orm";
import type { Extract } from "../model/extract.ts";
import type { View } from "../model/view.ts";
import { newId, newLink } from "../secrets.ts";
import { type Database, violates } from "./client.ts";
import { connectionRemoved, SELF } from "./connections.ts";
import { PREVIEW_PREFIX } from "./preview-name.ts";
import { connections, dashboards, versions } from "./schema.ts";

export type DashboardRow = typeof dashboards.$inferSelect;

export interface SpecText {
  text: string;
  mediaType: string;
}

/** A spec that passed its checks, with what was compiled from it. */
export interface NewVersion {
  spec: SpecText;
  connectionId: string;
  view: View;
  extracts: Extract[];
  cron: string | null;
  notify: string | null;
}

/** The version that a write expects to replace: any, none, or one of these. */
export type Precondition = "*" | "none" | number[];

export const isNewest = and(eq(versions.dashboardId, dashboards.id), eq(versions.version, dashboards.version));
/** Neither deleted nor a preview. */
export const isListed = and(not(dashboards.deleted), notLike(dashboards.slug, `${PREVIEW_PREFIX}%`));
const nextRevision = sql`${dashboards.revision} + 1`;

function bySlug(workspaceId: string, slug: string, expected?: Precondition): SQL | undefined {
  return and(
    eq(dashboards.workspaceId, workspaceId),
    eq(dashboards.slug, slug),
    not(dashboards.deleted),
    Array.isArray(expected) ? inArray(dashboards.version, expected) : undefined,
  );
}

export async function findDashboard(
  db: Database,
  workspaceId: string,
  slug: string,
): Promise<DashboardRow | undefined> {
  const [row] = await db.select().from(dashboards).where(bySlug(workspaceId, slug));
  return row;
}

export function listDashboards(db: Database, workspaceId: string): Promise<DashboardRow[]> {
  return db
    .select()
    .from(dashboards)
    .where(and(eq(dashboards.workspaceId, workspaceId), isListed))
    .orderBy(dashboards.slug);
}

export async function findSpec(
  db: Database,
  workspaceId: string,
  slug: string,
): Promise<(SpecText & { version: number }) | undefined> {
  const [row] = await db
    .select({ text: versions.spec, mediaType: versions.mediaType, version: versions.version })
    .from(dashboards)
    .innerJoin(versions, isNewest)
    .where(bySlug(workspaceId, slug));
  return row;
}

/**
 * Numbers and stores a version in one statement, so concurrent publishes of a slug queue on its row.
 * Undefined if `expected` does not hold.
 */
export async function saveVersion(
  db: Database,
  workspaceId: string,
  slug: string,
  { spec, view, extracts, cron, notify, ...rest }: NewVersion,
  expected?: Precondition,
): Promise<Pick<DashboardRow, "id" | "link" | "version" | "revision"> | undefined> {
  const connectionId = rest.connectionId === SELF ? null : rest.connectionId;
  const set = { connectionId, version: sql`${dashboards.version} + 1`, revision: nextRevision };
  const wanted = {
    id: dashboards.id,
    link: dashboards.link,
    version: dashboards.version,
    revision: dashboards.revision,
  };
  const setWhere = expected === "none" ? sql`false` : undefined;
  const saved = db.$with("saved").as(
    expected && expected !== "none"
      ? db
          .update(dashboards)
          .set(set)
          .where(bySlug(workspaceId, slug, expected))
          .returning(wanted)
      : db
          .insert(dashboards)
          .values({ id: newId(), workspaceId, slug, link: newLink(), connectionId })
          .onConflictDoUpdate({
            target: [dashboards.workspaceId, dashboards.slug],
            targetWhere: sql`not deleted`,
            set,
            setWhere,
          })
          .returning(wanted),
  );
  const numbered = { dashboardId: sql`(select id from saved)`, version: sql`(select version from saved)` };
  try {
    const [row] = await db
      .with(saved)
      .insert(versions)
      .values({
        ...numbered,
        spec: spec.text,
        mediaType: spec.mediaType,
        view,
        extracts,
        cron,
        notify,
        timezone: view.timezone,
      })
      .returning({
        id: versions.dashboardId,
        version: versions.version,
        link: sql<string>`(select link from saved)`,
        revision: sql`(select revision from saved)`.mapWith(Number),
      });
    return row;
  } catch (error) {
    // The update matched no row, which left the version without a number.
    if (violates(error, "not_null")) return undefined;
    throw violates(error, "foreign_key") ? connectionRemoved() : error;
  }
}

/** Frees the slug and the connection at once. Returns the id, unless nothing matched. */
export async function markDeleted(
  db: Database,
  workspaceId: string,
  slug: string,
  expected?: Precondition,
): Promise<string | undefined> {
  const [row] = await db
    .update(dashboards)
    .set({ deleted: true, connectionId: null, revision: nextRevision })
    .where(bySlug(workspaceId, slug, expected))
    .returning({ id: dashboards.id });
  return row?.id;
}

export async function replaceLink(
  db: Database,
  workspaceId: string,
  slug: string,
): Promise<Pick<DashboardRow, "id" | "link" | "version"> | undefined> {
  const [row] = await db
    .update(dashboards)
    .set({ link: newLink(), revision: nextRevision })
    .where(bySlug(workspaceId, slug))
    .returning({ id: dashboards.id, link: dashboards.link, version: dashboards.version });
  return row;
}

export async function purgeDashboard(db: Database, id: string): Promise<void> {
  await db.delete(dashboards).where(eq(dashboards.id, id));
}

export interface Committed extends Pick<NewVersion, "view" | "extracts" | "cron" | "notify"> {
  dashboard: DashboardRow;
  connectionRevision: number | null;
}

/** A dashboard with its newest version, as of one instant. */
export async function readCommitted(db: Database, id: string): Promise<Committed | undefined> {
  const { view, extracts, cron, notify } = versions;
  const [row] = await db
    .select({ dashboard: dashboards, view, extracts, cron, notify, connectionRevision: connections.revision })
    .from(dashboards)
    .innerJoin(versions, isNewest)
    .leftJoin(connections, eq(connections.id, dashboards.connectionId))
    .where(eq(dashboards.id, id));
  return row;
}

export async function markSynced(db: Database, id: string, revision: number): Promise<void> {
  await db
    .update(dashboards)
    .set({ syncedRevision: revision })
    .where(and(eq(dashboards.id, id), lt(dashboards.syncedRevision, revision)));
}

/** Of every workspace, in random order so that some which keep failing can't starve the rest. */
export async function unsyncedDashboards(db: Database, limit: number): Promise<string[]> {
  const rows = await db
    .select({ id: dashboards.id })
    .from(dashboards)
    .where(lt(dashboards.syncedRevision, dashboards.revision))
    .orderBy(sql`random()`)
    .limit(limit);
  return rows.map((row) => row.id);
}
