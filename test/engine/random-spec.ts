import { bucketStart } from "../../src/shared/model/calendar.ts";
import { AGGREGATES } from "../../src/shared/model/view.ts";
import { COMPOSABLE } from "./oracle.ts";
import { COLUMNS } from "./random-table.ts";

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

export function randomFilters(die, dimensions, values, weekStart, most) {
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

export function randomDataset(die, values, mode, among = DIMENSIONS) {
  const keys = [...new Set([among === DIMENSIONS ? die.pick(among) : among[0], ...die.some(among, 5)])];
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

export function randomQuery(die, { dimensions, measures, mode }, isExact, filters) {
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
