import type { DatasetView, View } from "../model/view.ts";
import type { Problem } from "../problems.ts";
import type { DatasetManifest, Manifest } from "../snapshot/manifest.ts";
import { inFigures } from "../words.ts";

const MiB = 2 ** 20;

/** The island is the Parquet of all the tables that travel in the page. */
export const MAX_ISLAND_ROWS = 100_000;
export const MAX_ISLAND_BYTES = 8 * MiB;
export const MAX_BODY_BYTES = 5 * MiB;
const MAX_LATTICE_CELLS = 50_000;
export const MAX_PARQUET_DATASETS = 3;

/** Why a lattice over dimensions with so many members is too large, if it is. `found` counts NULL members' cells too. */
export function tooManyCells(members: [dimension: string, count: number][], found = 0): string | undefined {
  const product = members.reduce((cells, [, count]) => cells * BigInt(count + 1), 1n);
  const isProduct = product >= found;
  const cells = isProduct ? product : found;
  if (cells <= MAX_LATTICE_CELLS) return undefined;
  const factors = members.map(([key, count]) => `${key} (${inFigures(count)} + 1)`).join(" × ");
  const [largest] = members.toSorted((a, b) => b[1] - a[1])[0];
  return (
    `${inFigures(cells)} cells, over the limit of ${inFigures(MAX_LATTICE_CELLS)}${isProduct ? `: ${factors}` : ""}. ` +
    `Drop a dimension, give "${largest}" fewer members in the SQL, or say "mode: rows".`
  );
}

export function islandSize({ datasets }: Manifest): { rows: number; bytes: number } {
  const tables = datasets.filter(({ inFile }) => inFile);
  return { rows: total(tables, "rows"), bytes: total(tables, "bytes") };
}

/** What a snapshot and the file made of it break of the ceilings, which bind at a publish and at a refresh alike. */
export function checkCeilings(view: View, manifest: Manifest, bodyBytes: number): Problem[] {
  const tables = manifest.datasets.filter(({ inFile }) => inFile);
  const problems = view.datasets.flatMap((dataset) => checkCells(dataset, tables));
  const { rows, bytes } = islandSize(manifest);
  const atLeast = tables.some(({ sampled }) => sampled) ? "more than " : "";

  function refuse(code: string, cause: string, limit: number, unit: "rows" | "bytes"): void {
    const excess = `${cause}, over the limit of ${inFigures(limit)}.`;
    const heaviest = heaviestOf(view, tables, unit);
    if (!heaviest) return void problems.push({ code, path: "/tiles", message: `${excess} Shorten the spec's text.` });
    const { dataset, weight } = heaviest;
    const blame = `The dataset "${dataset.key}" weighs most, with ${atLeast}${inFigures(weight)} ${unit}.`;
    problems.push({ code, path: `/datasets/${dataset.key}`, message: `${excess} ${blame} ${remedyFor(dataset)}` });
  }

  if (rows > MAX_ISLAND_ROWS || atLeast) {
    refuse("island_rows", `The data in the file has ${atLeast}${inFigures(rows)} rows`, MAX_ISLAND_ROWS, "rows");
  }
  if (bytes > MAX_ISLAND_BYTES) {
    refuse("island_bytes", `The data in the file takes ${atLeast}${inFigures(bytes)} bytes`, MAX_ISLAND_BYTES, "bytes");
  }
  if (bodyBytes > MAX_BODY_BYTES) {
    refuse("body_bytes", `The whole file takes ${inFigures(bodyBytes)} bytes`, MAX_BODY_BYTES, "bytes");
  }
  return problems;
}

function total(tables: DatasetManifest[], unit: "rows" | "bytes"): number {
  return tables.reduce((sum, table) => sum + table[unit], 0);
}

function heaviestOf(
  view: View,
  tables: DatasetManifest[],
  unit: "rows" | "bytes",
): { dataset: DatasetView; weight: number } | undefined {
  const weighed = view.datasets.map((dataset) => {
    const own = tables.filter((table) => table.dataset === dataset.key);
    return { dataset, weight: total(own, unit) };
  });
  return weighed.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight)[0];
}

function remedyFor({ exposesRecords }: DatasetView): string {
  return exposesRecords
    ? 'Read fewer rows or columns, or make it a cube or a lattice. On a warehouse, "mode: rows" with "data: parquet" keeps it out of the file.'
    : "Use a coarser date or a shorter window in its SQL, or drop the dimension with most members.";
}

function checkCells(dataset: DatasetView, tables: DatasetManifest[]): Problem[] {
  const lattice = tables.find(({ table }) => table === dataset.tables.lattice);
  if (!lattice) return [];
  const sizeOf = (key: string): number => lattice.ids.find(({ name }) => name === key)?.size ?? 0;
  // The manifest can't tell a NULL member from a rolled-up one, so the cells that it adds count as they are.
  const members = dataset.dimensions.map(({ key }): [string, number] => [key, sizeOf(key)]);
  const excess = tooManyCells(members, lattice.rows);
  if (!excess) return [];
  const wasCutShort = lattice.sampled || lattice.rows > MAX_ISLAND_ROWS;
  const message = `With the members that its data holds, the lattice "${dataset.key}" has ${wasCutShort ? "at least " : ""}${excess}`;
  return [{ code: "lattice_cells", path: `/datasets/${dataset.key}/dimensions`, message }];
}
