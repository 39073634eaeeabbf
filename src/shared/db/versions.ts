import { and, desc, eq, lt, type SQL } from "drizzle-orm";
import type { View } from "../model/view.ts";
import type { Database } from "./client.ts";
import type { SpecText } from "./dashboards.ts";
import { versions } from "./schema.ts";

function numbered(dashboardId: string, version: number): SQL | undefined {
  return and(eq(versions.dashboardId, dashboardId), eq(versions.version, version));
}

/** Newest first. */
export function versionsBefore(
  db: Database,
  dashboardId: string,
  before: number,
  limit: number,
): Promise<{ version: number; createdAt: Date }[]> {
  return db
    .select({ version: versions.version, createdAt: versions.createdAt })
    .from(versions)
    .where(and(eq(versions.dashboardId, dashboardId), lt(versions.version, before)))
    .orderBy(desc(versions.version))
    .limit(limit);
}

export async function findVersionSpec(
  db: Database,
  dashboardId: string,
  version: number,
): Promise<SpecText | undefined> {
  const [row] = await db
    .select({ text: versions.spec, mediaType: versions.mediaType })
    .from(versions)
    .where(numbered(dashboardId, version));
  return row;
}

export async function findVersionView(db: Database, dashboardId: string, version: number): Promise<View | undefined> {
  const [row] = await db.select({ view: versions.view }).from(versions).where(numbered(dashboardId, version));
  return row?.view;
}
