import { pointerName } from "../access/access.ts";
import type { Author } from "../control/context.ts";
import { islandSize, MAX_ISLAND_BYTES, MAX_ISLAND_ROWS } from "../island/ceilings.ts";
import type { View } from "../model/view.ts";
import { renderFile } from "../page/file.ts";
import { readerStatus } from "../page/reader-status.ts";
import { FILE_SCRIPT } from "../page/script.ts";
import { refusal } from "../problems.ts";
import { type DatasetManifest, type Manifest, readManifest } from "../snapshot/manifest.ts";
import { pointerDocument, viewDocument } from "../storage/documents.ts";
import { snapshotPrefix } from "../storage/keys.ts";
import { r2Files } from "../storage/r2-files.ts";
import { inFigures } from "../words.ts";
import { syncedDashboard } from "./dashboards.ts";

const CEILINGS = [
  { code: "island_rows", unit: "rows", limit: MAX_ISLAND_ROWS },
  { code: "island_bytes", unit: "bytes", limit: MAX_ISLAND_BYTES },
] as const;

/** What readers of the link see now, as one HTML file. */
export async function exportFile(author: Author, slug: string, includeRows: boolean): Promise<string> {
  const bucket = author.env.SNAPSHOTS;
  const { id, link } = await syncedDashboard(author, slug);
  const pointer = (await pointerDocument(bucket, await pointerName(link)).find())?.value;
  const view = pointer && (await viewDocument(bucket, id, pointer.revision).read()).value;
  if (view && !includeRows) refuseServed(view);
  if (!view || !pointer.live || pointer.partial) {
    throw refusal(409, "updating", `The data of "${slug}" has not landed yet. Its last run says why.`);
  }
  const files = r2Files(bucket, snapshotPrefix(id, pointer.live.id));
  const manifest = await readManifest(files);
  refuseTooLarge(manifest);
  return renderFile({ view, status: readerStatus(pointer), files, manifest, script: FILE_SCRIPT, includeRows });
}

function refuseServed({ datasets }: View): void {
  const served = datasets.filter(({ inFile }) => !inFile).map(({ key }) => `"${key}"`);
  if (served.length === 0) return;
  const message =
    `The data of ${served.join(", ")} is served, and a file would hand its rows to whoever holds the file. ` +
    "If that is meant, ask with ?include_rows=true, or with islet export --include-rows.";
  throw refusal(409, "served_data", message);
}

/** By the manifest alone, since served tables can be far larger than a Worker's memory. */
function refuseTooLarge(manifest: Manifest): void {
  const size = islandSize({ ...manifest, datasets: manifest.datasets.map((entry) => ({ ...entry, inFile: true })) });
  for (const { code, unit, limit } of CEILINGS) {
    if (size[unit] <= limit) continue;
    const heaviest = manifest.datasets.reduce((most: DatasetManifest, entry) =>
      entry[unit] > most[unit] ? entry : most,
    );
    const message =
      `The file would hold ${inFigures(size[unit])} ${unit} of data, over the limit of ${inFigures(limit)}. ` +
      `The dataset "${heaviest.dataset}" weighs most, with ${inFigures(heaviest[unit])} ${unit}. ` +
      "Share the link, or export a dashboard that reads less.";
    throw refusal(422, code, message, `/datasets/${heaviest.dataset}`);
  }
}
