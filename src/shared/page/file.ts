import { Island } from "../island/island.ts";
import { packIsland } from "../island/pack.ts";
import type { View } from "../model/view.ts";
import { Refusal } from "../problems.ts";
import type { Manifest } from "../snapshot/manifest.ts";
import type { Files } from "../snapshot/store.ts";
import { firstViewQuery } from "../tiles/queries.ts";
import type { PageData, PageStatus } from "./page-data.ts";
import { renderPage } from "./render.ts";

export interface FileParts {
  view: View;
  status: PageStatus;
  files: Files;
  manifest: Manifest;
  script: string;
  /** The served tables go in too. */
  includeRows?: boolean;
}

/** The one HTML file, which works from disk with no network. */
export async function renderFile({ view, status, files, manifest, script, includeRows }: FileParts): Promise<string> {
  const tables = manifest.datasets.filter(({ inFile }) => inFile || includeRows).map(({ table }) => table);
  const island = await packIsland(files, manifest, tables);
  // Named one by one, so that nothing else that a caller's status holds is handed on with the file.
  const { state, snapshot, refreshed_at, stale, version, checks } = status;
  // With no server to ask, every dataset is answered from the file.
  const datasets = view.datasets.map((dataset) => ({ ...dataset, inFile: true }));
  const data = {
    view: { ...view, datasets },
    island,
    status: { state, snapshot, refreshed_at, stale, version, checks },
  };
  return renderPage({ ...data, firstView: await answerFirstView(view, status, island), standalone: { script } });
}

/** Undefined if the engine refuses it. The file's script then asks tile by tile. */
async function answerFirstView(view: View, status: PageStatus, packed: string): Promise<PageData["firstView"]> {
  const query = firstViewQuery(view, new Date());
  const island = await Island.open(view, packed);
  try {
    const results = await island.answer(query);
    return { query, answer: { snapshot: status.snapshot ?? "", refreshed_at: status.refreshed_at ?? "", results } };
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  } finally {
    island.close();
  }
}
