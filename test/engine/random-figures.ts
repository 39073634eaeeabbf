import { ScanQueue } from "../../src/shared/engine/scan-queue.ts";
import { SnapshotCache } from "../../src/shared/snapshot/cache.ts";
import { build } from "./harness.ts";
import { oracle } from "./oracle.ts";
import { randomDataset, randomFilters, randomQuery } from "./random-spec.ts";
import { COLUMNS, createRandomTable, dice } from "./random-table.ts";

/** Asks random questions of a random table, and compares each answer with PostgreSQL's. */
export async function checkRandomFigures(
  database,
  tableSeed,
  { rows, sizes = {}, scans = new ScanQueue(), mode = "resolved", without = [], open = undefined, makers = undefined },
) {
  const die = dice(tableSeed);
  const values = await createRandomTable(database.sql, die, rows, makers);
  const source = {
    timezone: die.pick(["UTC", "America/New_York", "Asia/Kathmandu"]),
    week_start: die.pick(["monday", "sunday"]),
  };
  const dataset = randomDataset(die, values, mode, makers && Object.keys(makers));
  for (const agg of without) delete dataset.measures[`m_${agg}`];
  const cache = sizes.pageRows ? new SnapshotCache(20_000) : undefined;
  const { ask, manifest } = await build(database.url, { main: dataset }, { source, sizes, cache, open });
  const { check, isExact } = oracle(database.sql, dataset, source, COLUMNS);
  const filters = (most) => randomFilters(die, Object.keys(dataset.dimensions), values, source.week_start, most);
  for (let click = 0; click < 4; click++) {
    const page = {
      filters: filters(click === 0 ? 0 : 2),
      queries: [0, 1, 2, 3].map(() => randomQuery(die, dataset, isExact, filters)),
    };
    const results = await ask(structuredClone(page), { scans });
    for (const [index, query] of page.queries.entries()) await check(page.filters, query, results[index]);
  }
  return manifest.datasets[0];
}
