import fc from "fast-check";

/** A source of numbers from 0 to 1, and choices made with it. */
export function dice(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32;
  };
  const below = (count) => Math.floor(next() * count);
  const pick = (items) => items[below(items.length)];
  const some = (items, most) => [...new Set(Array.from({ length: below(most + 1) }, () => pick(items)))];
  return { next, below, pick, some, chance: (share) => next() < share };
}

const AWKWARD_TEXTS = [
  "",
  "null",
  " ",
  "a",
  "A",
  "a ",
  "b",
  "é",
  "Z",
  "😀",
  "\uffff",
  "\ufeffx",
  "a\tb",
  "a\nb",
  "\\N",
  "\\",
  "'",
];
const digits = (die, count) => Array.from({ length: count }, () => die.below(10)).join("");
const sign = (die) => (die.chance(0.3) ? "-" : "");
const instant = (die, days) => new Date(Date.UTC(2025, 11, 20) + die.below(days * 96) * 900_000).toISOString();

/** Ways to make a value, by SQL type. Each column of a table takes one of them. */
const MAKERS = {
  text: [(die) => die.pick(AWKWARD_TEXTS), (die) => `id-${die.below(1e6)}`],
  boolean: [(die) => String(die.chance(0.5))],
  date: [(die) => instant(die, 500).slice(0, 10), (die) => instant(die, 20).slice(0, 10)],
  timestamptz: [(die) => instant(die, 120)],
  numeric: [
    (die) => `${sign(die)}${die.below(20)}`,
    (die) => `${sign(die)}${die.below(1e4)}.${digits(die, 2)}`,
    (die) => `${sign(die)}${die.below(3)}.${die.pick(["0", "00", "5", "50", "125", "500000000000000000000"])}`,
    (die) => `${sign(die)}${digits(die, 1 + die.below(12))}.${digits(die, 1 + die.below(3))}`,
    (die) => `90071992547409${digits(die, 2)}`,
    (die) => `${sign(die)}${digits(die, 1 + die.below(25))}.${digits(die, 1 + die.below(20))}`,
    (die) => (die.chance(0.03) ? `${die.below(9)}0000000000000` : `${die.below(50)}`),
  ],
  float8: [
    (die) => String((die.next() - 0.3) * 1000),
    (die) => die.pick(["0", "-0", "0.1", "0.1", "0.30000000000000004", "1e-7", "1e21", "-2.5"]),
    (die) => String((die.chance(0.5) ? -1 : 1) * 10 ** (die.next() * 80 - 40)),
    (die) => (die.chance(0.6) ? "0" : String((die.next() - 0.5) * 10 ** -die.below(100))),
  ],
};

export const COLUMNS = {
  day: "date",
  at: "timestamptz",
  region: "text",
  code: "numeric",
  flag: "boolean",
  score: "float8",
  person: "text",
  amount: "numeric",
  ratio: "float8",
  seen: "date",
};

function randomColumn(die, type, rows) {
  const make = die.pick(MAKERS[type]);
  const pool = Array.from({ length: die.pick([1, 2, 4, 12, rows + 1]) }, () => make(die));
  const skew = die.pick([1, 1, 4]);
  const nulls = die.pick([0, 0, 0, 0.1, 0.1, 0.7, 1]);
  return Array.from({ length: rows }, () =>
    die.chance(nulls) ? null : pool[Math.floor(die.next() ** skew * pool.length)],
  );
}

/** Replaces the table `t`, and returns its values as text, by column. `makers` has some columns' own. */
export async function createRandomTable(sql, die, rows, makers = {}) {
  const values = Object.fromEntries(
    Object.entries(COLUMNS).map(([name, type]) => [
      name,
      makers[name] ? Array.from({ length: rows }, () => makers[name](die)) : randomColumn(die, type, rows),
    ]),
  );
  const records = Array.from({ length: rows }, (_, row) =>
    Object.fromEntries(Object.keys(COLUMNS).map((name) => [name, values[name][row]])),
  );
  const columns = Object.entries(COLUMNS).map(
    ([name, type]) => `${name} ${type === "text" ? 'text collate "C"' : type}`,
  );
  await sql.unsafe(`drop table if exists t; create table t (${columns})`);
  await sql.unsafe("insert into t select * from json_populate_recordset(null::t, $1::text::json)", [
    JSON.stringify(records),
  ]);
  return values;
}

/** Many days and few members of the rest, so that neighbouring cells differ only in their day. */
export const DAILY = {
  day: (die) => (die.chance(0.01) ? null : instant(die, 400).slice(0, 10)),
  region: (die) => (die.chance(0.9) ? "a" : "b"),
  flag: (die) => (die.chance(0.9) ? "true" : null),
  code: (die) => (die.chance(0.95) ? "1" : "2"),
  score: (die) => String(die.below(300)),
};

export const tinySizes = fc.record({
  chunkRows: fc.integer({ min: 1, max: 40 }),
  spoolFileBytes: fc.constantFrom(1, 2000),
  segmentRows: fc.constantFrom(1, 30, 1000),
  pageRows: fc.constantFrom(1, 3, 8, 50),
  plainIdsFromBytes: fc.constant(0),
  plainIdsLeeway: fc.constantFrom(0, 2, 1000),
  maxCells: fc.constantFrom(0, 20, 150, 1000),
  internerBytes: fc.constantFrom(0, 300_000, 2 ** 30, 2 ** 30),
  dictionaryPageRows: fc.constantFrom(1, 5),
  dictionaryGroupBytes: fc.constantFrom(1, 400),
});
