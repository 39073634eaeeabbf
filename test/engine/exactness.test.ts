import fc from "fast-check";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { AGGREGATES } from "../../src/shared/compile/view.ts";
import { ListCollector } from "../../src/shared/engine/aggregates/gather.ts";
import { Histogram } from "../../src/shared/engine/aggregates/histogram.ts";
import { bucketStart } from "../../src/shared/engine/calendar.ts";
import { DenseGrouping } from "../../src/shared/engine/groups/dense.ts";
import { HashedGrouping } from "../../src/shared/engine/groups/hashed.ts";
import { ScanQueue } from "../../src/shared/engine/scan-queue.ts";
import { SnapshotCache } from "../../src/shared/snapshot/cache.ts";
import { createDatabase } from "../support/postgres.ts";
import { build } from "./harness.ts";
import { COMPOSABLE, oracle } from "./oracle.ts";
import { COLUMNS, createRandomTable, dice, tinySizes } from "./random-table.ts";

const seed = Number(process.env.SEED ?? 1);
const numRuns = Number(process.env.RUNS ?? 60);
const DIMENSIONS = ["day", "at", "region", "code", "flag", "score"];
const BOUNDS = {
  day: { type: "date", buckets: 2 },
  at: { type: "date", buckets: 2 },
  region: { domains: ["a"] },
  code: { domains: [2, 1] },
  flag: { domains: [true] },
  score: { domains: [0.1] },
};
const GRAINS = ["week", "month", "quarter", "year"];
const ANY_TYPE = ["count", "min", "max", "count_distinct", "mode"];

let database;
beforeAll(async () => {
  database = await createDatabase();
});
afterAll(() => database.drop());

function randomFilters(die, dimensions, values, weekStart, most) {
  return Object.fromEntries(
    die.some(dimensions, most).map((key) => {
      const type = COLUMNS[key];
      const isDate = type === "date" || type === "timestamptz";
      const grain = isDate && die.chance(0.3) ? die.pick(GRAINS) : undefined;
      const absent = { text: "absent", numeric: "0.77", float8: "7.5", boolean: "true" }[type] ?? "2026-01-15";
      const member = () => {
        const text = die.pick([...values[key], absent]) ?? absent;
        if (isDate) return bucketStart(text.slice(0, 10), grain ?? "day", weekStart);
        return type === "boolean" ? text === "true" : type === "float8" ? Number(text) : text;
      };
      const members = () => Array.from({ length: die.below(5) }, () => (die.chance(0.15) ? null : member()));
      const forms = [() => ({ in: members() }), () => ({ not_in: members() }), () => ({ not_in: members() })];
      if (type !== "boolean")
        forms.push(
          () => ({ from: member() }),
          () => ({ to: member() }),
          () => ({ from: member(), to: member() }),
        );
      if (type === "text") forms.push(() => ({ contains: die.pick(["a", "ID-1", "", "\\"]) }));
      return [grain ? `${key}:${grain}` : key, die.pick(forms)()];
    }),
  );
}

function randomDataset(die, values, mode) {
  const keys = [...new Set([die.pick(DIMENSIONS), ...die.some(DIMENSIONS, 5)])];
  const dimensions = Object.fromEntries(keys.map((key) => [key, {}]));
  if (dimensions.region && die.chance(0.5)) dimensions.region.domains = ["b", "unused", "A"];
  if (mode === "lattice" || mode === "hybrid") {
    // A lattice wants bounds. Members past them are kept all the same.
    for (const key of keys) dimensions[key] = { ...BOUNDS[key], ...dimensions[key] };
  }
  const periods = keys.filter((key) => key !== "flag");
  const stock = () =>
    periods.length > 0 && die.chance(0.25)
      ? { stock: true, period: die.pick(periods), over_time: die.pick([undefined, "last", "first"]) }
      : {};
  const measures = { records: { agg: "count" } };
  for (const agg of (mode === "cube" ? COMPOSABLE : AGGREGATES).filter(() => die.chance(0.7))) {
    const columns = [
      "amount",
      "amount",
      "ratio",
      "code",
      ...(ANY_TYPE.includes(agg) ? ["person", "seen", "region"] : []),
    ];
    const percentile = agg.startsWith("percentile") ? die.pick([0, 0.1, 0.25, 0.5, 0.9, 0.99, 1]) : undefined;
    const where =
      die.chance(0.15) && dimensions.region ? { region: { not_in: [die.pick(values.region) ?? "a"] } } : undefined;
    measures[`m_${agg}`] = { agg, column: die.pick(columns), percentile, where, ...stock() };
  }
  measures.total = { agg: "sum", column: "amount", ...stock() };
  measures.filled = { agg: "count", column: "person", ...stock() };
  measures.each = { ratio: { num: "total", den: "filled", den_scope: die.pick([undefined, "all"]) } };
  return { sql: "select * from t", mode, dimensions, measures };
}

function randomQuery(die, { dimensions, measures, mode }, isExact, filters) {
  const by = die
    .some(Object.keys(dimensions), 3)
    .map((key) => (["day", "at"].includes(key) && die.chance(0.6) ? `${key}:${die.pick(GRAINS)}` : key));
  // Figures that may differ in their last digits could rank either way.
  const isAlwaysThere = (key) => mode !== "lattice" || COMPOSABLE.includes(measures[key].agg);
  const sortable = [...Object.keys(measures).filter(isExact).filter(isAlwaysThere), ...by];
  return {
    by,
    measures: die.chance(0.6) ? Object.keys(measures) : die.some(Object.keys(measures), 3),
    filters: die.chance(0.2) ? filters(1) : undefined,
    sort: die.chance(0.5) ? `${die.pick(sortable)}:${die.pick(["asc", "desc"])}` : undefined,
    limit: die.pick([undefined, 1, 3, 10]),
    other: die.chance(0.5),
  };
}

async function matchesPostgres(tableSeed, rows, sizes, scans, mode = "resolved") {
  const die = dice(tableSeed);
  const values = await createRandomTable(database.sql, die, rows);
  const source = {
    timezone: die.pick(["UTC", "America/New_York", "Asia/Kathmandu"]),
    week_start: die.pick(["monday", "sunday"]),
  };
  const dataset = randomDataset(die, values, mode);
  const cache = sizes.pageRows ? new SnapshotCache(20_000) : undefined;
  const { ask, manifest } = await build(database.url, { main: dataset }, { source, sizes, cache });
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

const options = { seed, numRuns, endOnFailure: true };
const tableSeeds = fc.noBias(fc.integer());

test("every figure of a random table equals PostgreSQL's", async () => {
  const rows = fc.constantFrom(0, 1, 2, 30, 300, 300, 1000);
  await fc.assert(
    fc.asyncProperty(tableSeeds, rows, async (tableSeed, count) => {
      await matchesPostgres(tableSeed, count, {}, new ScanQueue());
    }),
    options,
  );
});

test.each(["cube", "lattice", "hybrid", "rows"])(
  "also in the mode %s, or it is unavailable where it has to be",
  async (mode) => {
    await fc.assert(
      fc.asyncProperty(tableSeeds, fc.constantFrom(0, 1, 30, 150, 150), async (tableSeed, count) => {
        await matchesPostgres(tableSeed, count, {}, new ScanQueue(), mode);
      }),
      { ...options, numRuns: Math.ceil(numRuns / 2) },
    );
  },
);

test("also for groups so large that they are searched and not listed", async () => {
  await fc.assert(
    fc.asyncProperty(tableSeeds, async (tableSeed) => {
      await matchesPostgres(tableSeed, 12_000, { chunkRows: 5000, maxCells: 3000 }, new ScanQueue());
    }),
    { ...options, numRuns: Math.ceil(numRuns / 20) },
  );
});

test("also with tiny row groups, chunks and memory, which take every spill and extra pass", async () => {
  const seen = new Set();
  const watch = (type, method, eventOf) => {
    const real = type.prototype[method];
    const original = Object.getOwnPropertyDescriptor(type.prototype, method);
    onTestFinished(() => Object.defineProperty(type.prototype, method, original));
    type.prototype[method] = function (...args) {
      if (eventOf(this)) seen.add(eventOf(this));
      return real.apply(this, args);
    };
  };
  watch(DenseGrouping, "members", ({ first }) => first > 0 && "a window of the groups");
  watch(HashedGrouping, "members", ({ share }) => share.modulus > 1 && "a share of the groups");
  watch(Histogram, "interval", ({ integers }) => `a histogram of ${integers ? "integers" : "doubles"}`);
  watch(ListCollector, "close", () => "a window of values");

  const rows = fc.constantFrom(0, 5, 60, 250, 250);
  const stepBytes = fc.constantFrom(64, 600, 5000);
  await fc.assert(
    fc.asyncProperty(tableSeeds, rows, tinySizes, stepBytes, async (tableSeed, count, sizes, step) => {
      const stored = await matchesPostgres(tableSeed, count, sizes, new ScanQueue({ bytes: 2 ** 20, stepBytes: step }));
      if (stored.segments.length > 1) seen.add("segments");
      if (stored.ids.some((ids) => ids.numberedBySource && ids.dictionary?.groups.length > 1))
        seen.add("members from the source");
      if (stored.sources.some((source) => source.wide)) seen.add("wide numbers");
      if (stored.cellDimensions.length === 0 && count > 0) seen.add("no cell dimensions");
    }),
    options,
  );
  expect([...seen].sort()).toEqual([
    "a histogram of doubles",
    "a histogram of integers",
    "a share of the groups",
    "a window of the groups",
    "a window of values",
    "members from the source",
    "no cell dimensions",
    "segments",
    "wide numbers",
  ]);
});
