import { and, eq, not, sql } from "drizzle-orm";
import type { Extract } from "../model/extract.ts";
import { newId } from "../secrets.ts";
import type { Database } from "./client.ts";
import { isNewest } from "./dashboards.ts";
import { connections, dashboards, versions } from "./schema.ts";
import { UPLOADS } from "./upload-logins.ts";

/** Safe to repeat. */
export async function insertUploadsConnection(db: Database, workspaceId: string): Promise<void> {
  await db
    .insert(connections)
    .values({ id: newId(), workspaceId, name: UPLOADS, type: UPLOADS, delivery: "served", credentials: "" })
    .onConflictDoNothing();
}

/** By slug, those on `uploads` whose newest extracts hold the table's name. The SQL of them all could outgrow a Worker. */
export function dashboardsMentioning(
  db: Database,
  workspaceId: string,
  table: string,
): Promise<{ id: string; slug: string; extracts: Extract[] }[]> {
  const mentions = sql`strpos(lower(${versions.extracts}::text collate "C"), ${table}) > 0`;
  return db
    .select({ id: dashboards.id, slug: dashboards.slug, extracts: versions.extracts })
    .from(dashboards)
    .innerJoin(versions, isNewest)
    .innerJoin(connections, eq(connections.id, dashboards.connectionId))
    .where(
      and(eq(dashboards.workspaceId, workspaceId), eq(connections.type, UPLOADS), not(dashboards.deleted), mentions),
    )
    .orderBy(dashboards.slug);
}
