import type { View } from "../compile/view.ts";
import { islandSize, MAX_BODY_BYTES } from "../island/ceilings.ts";
import { packIsland } from "../island/pack.ts";
import { renderFile } from "../page/file.ts";
import type { PageStatus } from "../page/page-data.ts";
import { renderPage } from "../page/render.ts";
import { FILE_SCRIPT } from "../page/script.ts";
import type { Seed } from "./seeds.ts";

const BASE64_GROWTH = 4 / 3;

/** The bytes of the file with its data and script, or for served data of the page without figures. */
export async function measureBody(view: View, island: Seed | undefined): Promise<number> {
  const bare: PageStatus = { state: "ready", snapshot: null, refreshed_at: null, stale: false };
  if (!island) return bytesOf(renderPage({ view, status: bare }));
  const { files, manifest, passed: checks } = island;
  const status = { ...bare, snapshot: crypto.randomUUID(), refreshed_at: new Date().toISOString(), checks };

  // Rendering copies the data several times, so it is skipped where the data alone is too much.
  if (islandSize(manifest).bytes * BASE64_GROWTH > MAX_BODY_BYTES) {
    const tables = manifest.datasets.map(({ table }) => table);
    const { length } = await packIsland(files, manifest, tables);
    if (length > MAX_BODY_BYTES)
      return length + bytesOf(renderPage({ view, status, standalone: { script: FILE_SCRIPT } }));
  }
  return bytesOf(await renderFile({ view, status, files, manifest, script: FILE_SCRIPT }));
}

function bytesOf(text: string): number {
  return new Blob([text]).size;
}
