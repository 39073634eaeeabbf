import { explorable } from "../../shared/page/explore.ts";
import { type RecordColumn, readRecords } from "../../shared/rows/records.ts";
import type { Edition } from "../edition.ts";
import { Database, downloadProgram, type Program } from "./database.ts";

let program: Program | undefined;

/** DuckDB with the edition's records. `replaced` names the columns that hold stand-ins. */
export async function loadDatabase(
  edition: Edition,
  lifetime: AbortSignal,
): Promise<{ database: Database; replaced: string[] }> {
  program ??= await downloadProgram().catch(() => {
    throw new Error("The SQL engine could not be loaded. It needs a connection to this dashboard's link.");
  });
  const { snapshot } = await edition.island();
  const tables = new Map<string, RecordColumn[]>();
  const replaced: string[] = [];
  for (const dataset of explorable(edition.data.view)) {
    const columns = await readRecords(dataset, snapshot);
    tables.set(dataset.key, columns);
    replaced.push(...columns.filter(({ standsIn }) => standsIn).map(({ name }) => `${dataset.key}.${name}`));
  }
  return { database: await Database.start(program, tables, lifetime), replaced };
}
