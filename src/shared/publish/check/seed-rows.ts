import type { Compiled } from "../../compile/compile.ts";
import type { Extract } from "../../model/extract.ts";
import { sqlPath } from "../../model/spec-paths.ts";
import { ignoreRefusal, type Problem } from "../../problems.ts";
import type { DatasetManifest } from "../../snapshot/manifest.ts";
import { fromStatement, withRollup } from "../../snapshot/writer/rollup.ts";
import { readRows } from "../../sources/read-rows.ts";
import type { Limits } from "../../sources/source.ts";
import { withSource } from "../../sources/with-source.ts";
import { inFigures } from "../../words.ts";
import type { Probe } from "./probe.ts";
import { SEED_ROWS } from "./seeds.ts";

/** Where the count only makes a refusal exact, it is not worth a long wait. */
const BRIEFLY = { timeoutMs: 3000 };

export interface RowCounts {
  /** As given, but an in-file table that was cut short has its true number of rows, where that could be had. */
  tables: DatasetManifest[];
  problems: Problem[];
  advisories: Problem[];
}

/** Holds each table to having some rows and, in the four modes, to no more than a seed's. */
export async function checkRowCounts(probe: Probe, compiled: Compiled, seeded: DatasetManifest[]): Promise<RowCounts> {
  const counts: RowCounts = { tables: [], problems: [], advisories: [] };
  for (const table of seeded) {
    const { dataset, rows, sampled } = table;
    const path = sqlPath(dataset);
    const refuse = (code: string, message: string): void => {
      if (!counts.problems.some((each) => each.path === path)) counts.problems.push({ code, path, message });
    };
    const extract = compiled.extracts.find((each) => each.table === table.table);
    const isCapped = sampled && extract && compiled.modes[dataset] !== "resolved";
    const all = isCapped ? await countRows(probe, extract, rows < SEED_ROWS ? probe.limits : BRIEFLY) : undefined;
    counts.tables.push(all === undefined || !table.inFile ? table : { ...table, rows: all, sampled: false });

    if (rows === 0) {
      refuse("no_rows", "The statement returns no rows. Publish once it has some, or loosen its conditions.");
    } else if (isCapped && (rows === SEED_ROWS || (all ?? 0) > SEED_ROWS)) {
      // A lattice of this size is refused for its cells.
      const isLattice = compiled.view.datasets.some(({ tables }) => tables.lattice === table.table);
      if (!isLattice) refuse("seed_rows", tooManyRows(extract, all));
    } else if (sampled) {
      const why = rows < SEED_ROWS ? ", since they are wide" : "";
      const message = `Only the first ${inFigures(rows)} rows were checked${why}. The refresh reads and checks them all.`;
      counts.advisories.push({ code: "seed_sampled", path, message });
    }
  }
  return counts;
}

function countRows(probe: Probe, extract: Extract, limits: Limits): Promise<number | undefined> {
  return withSource(probe.open, async (source) => {
    const sql = `select count(*) ${fromStatement(withRollup(extract, source.dialect), source.dialect)}`;
    const rows = await readRows(source, sql, limits, 1).catch(ignoreRefusal);
    return rows && Number(rows[0][0]);
  });
}

function tooManyRows({ dataset, inFile, cellsOnly }: Extract, rows: number | undefined): string {
  const size = rows === undefined ? `more than ${inFigures(SEED_ROWS)}` : inFigures(rows);
  const cause = `The dataset "${dataset}" ships ${size} rows, over the limit of ${inFigures(SEED_ROWS)} at a publish.`;
  const growth = inFile ? "" : ' "data: parquet" lets it grow later, and not start larger.';
  const remedy = cellsOnly
    ? "Use a coarser date or a shorter window in its SQL, or drop the dimension with most members"
    : "Read a shorter window, or make it a cube or a lattice";
  return `${cause}${growth} ${remedy}. A served connection has no such limit.`;
}
