import { answerOnce } from "../../checks/answer-once.ts";
import { packIsland } from "../../island/pack.ts";
import type { View } from "../../model/view.ts";
import type { PageData, PageStatus } from "../../page/page-data.ts";
import { renderPage } from "../../page/render.ts";
import { FILE_SCRIPT } from "../../page/script.ts";
import { ignoreRefusal } from "../../problems.ts";
import { firstViewQuery } from "../../tiles/queries.ts";
import type { Seed } from "./seeds.ts";

/**
 * The bytes of the file, or for served data of the page without figures. The island is measured apart from the page
 * around it: `renderFile` copies it many times over, which the api Worker can't afford beside the seed.
 */
export async function measureBody(view: View, seed: Seed | undefined): Promise<number> {
  const bare: PageStatus = { state: "ready", snapshot: null, refreshed_at: null, stale: false };
  if (!seed) return bytesOf({ view, status: bare });
  const { files, manifest, passed: checks } = seed;
  const landing = { snapshot: crypto.randomUUID(), refreshed_at: new Date().toISOString() };
  const tables = manifest.datasets.map(({ table }) => table);
  const islandBytes = JSON.stringify(await packIsland(files, manifest, tables)).length;
  const firstView = await firstViewOf(view, seed, landing);
  const status = { ...bare, ...landing, checks };
  return islandBytes + bytesOf({ view, status, firstView, island: "", standalone: { script: FILE_SCRIPT } });
}

/** A file whose first view the engine refuses goes without one. */
async function firstViewOf(
  view: View,
  { snapshot }: Seed,
  landing: { snapshot: string; refreshed_at: string },
): Promise<PageData["firstView"]> {
  const query = firstViewQuery(view, new Date());
  const results = await answerOnce(view, snapshot, query).catch(ignoreRefusal);
  return results && { query, answer: { ...landing, results } };
}

function bytesOf(page: PageData): number {
  return new Blob([renderPage(page)]).size;
}
