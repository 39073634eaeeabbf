import { afterAll, beforeAll, expect, test } from "vitest";
import { DIALECT_NAMES } from "../../src/shared/sources/dialect.ts";
import { readRows } from "../../src/shared/sources/read-rows.ts";
import { openAs } from "../dialects/support.ts";
import { installVendorFunctions, vendorName } from "../dialects/translate.ts";
import { dice } from "../engine/random-table.ts";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";
import { LIMITS, measure, settle, verdictOf } from "./support.ts";

const TABLES = 12;

/** Each has the result of `select <value> v <from>`, or its total. */
const FORMS = [
  (value, key, from) => `select ${key} k, ${value} v ${from}`,
  (value, key, from) => `with j as (select ${key} k, ${value} v ${from}), m as (select * from j) select m.* from m`,
  (value, key, from) => `select ${key} k, sum(${value}) v ${from} group by ${key}`,
  (value, key, from) => `select sum(s) v from (select ${key} k, sum(${value}) s ${from} group by ${key}) g`,
  (value, _key, from) => `select cast(null as int) v union all select ${value} ${from}`,
];

let database: TestDatabase;

beforeAll(async () => {
  database = await createDatabase();
  await installVendorFunctions(database.url);
});
afterAll(() => database?.drop());

/** No keys, few values and many NULLs, so equal rows are common. */
async function createTables(die) {
  const cell = () => (die.chance(0.15) ? null : 1 + die.below(3));
  const tables = Array.from({ length: TABLES }, () =>
    Array.from({ length: 2 + die.below(5) }, () => ({ a: cell(), b: cell(), n: cell() })),
  );
  for (const [index, rows] of tables.entries()) {
    await database.sql.unsafe(`drop table if exists t${index} cascade; create table t${index} (a int, b int, n int);
      insert into t${index} values ${rows.map(({ a, b, n }) => `(${a}, ${b}, ${n})`).join()};
      create view v${index} as select * from t${index}; analyze t${index}`);
  }
  return tables;
}

function comparison(die, left: number, right: number, operator: string) {
  const [x, y] = [die.pick(["a", "b"]), die.pick(["a", "b"])];
  const holds = (row) => {
    const [p, q] = [row[left]?.[x], row[right]?.[y]];
    return p != null && q != null && (operator === "=" ? p === q : p <= q);
  };
  return { sql: `r${left}.${x} ${operator} r${right}.${y}`, holds };
}

/** The SQL, and its rows by nested loops: each is the list of the source rows in it, which are told apart by identity. */
function randomJoin(die, tables) {
  const source = (place: number) => {
    const index = die.below(TABLES);
    return {
      rows: tables[index],
      sql: `${die.pick([`t${index}`, `v${index}`, `(select * from t${index})`])} r${place}`,
    };
  };
  const first = source(0);
  const width = 2 + die.below(2);
  let sql = `from ${first.sql}`;
  let rows = first.rows.map((row) => [row]);
  const filters = die.chance(0.3) ? [comparison(die, die.below(width), die.below(width), "<=")] : [];
  for (let place = 1; place < width; place++) {
    const next = source(place);
    const type = die.pick(["inner", "left", "right", "full", ...(place === width - 1 ? ["comma"] : [])]);
    const on = [comparison(die, die.below(place), place, "=")];
    if (die.chance(0.3)) on.push(comparison(die, die.below(place), place, die.pick(["=", "<="])));
    sql +=
      type === "comma" ? `, ${next.sql}` : ` ${type} join ${next.sql} on ${on.map(({ sql }) => sql).join(" and ")}`;
    if (type === "comma") filters.push(...on);

    const matches = (left, right) => on.every(({ holds }) => holds([...left, right]));
    const paired = rows.flatMap((left) =>
      next.rows.filter((right) => matches(left, right)).map((right) => [...left, right]),
    );
    const leftOnly = rows.filter((left) => !next.rows.some((right) => matches(left, right)));
    const rightOnly = next.rows.filter((right) => !rows.some((left) => matches(left, right)));
    if (type === "left" || type === "full") paired.push(...leftOnly.map((left) => [...left, null]));
    if (type === "right" || type === "full")
      paired.push(...rightOnly.map((right) => [...Array(place).fill(null), right]));
    rows = paired;
  }
  if (filters.length > 0) sql += ` where ${filters.map(({ sql }) => sql).join(" and ")}`;
  return { sql, width, rows: rows.filter((row) => filters.every(({ holds }) => holds(row))) };
}

test.each(DIALECT_NAMES)(
  "%s: the verdict and the factor are those of a join worked out in nested loops",
  async (dialect) => {
    const rounds = dialect === "postgres" ? 300 : 40;
    const die = dice(20270102 + DIALECT_NAMES.indexOf(dialect));
    const tables = await createTables(die);
    const source = await openAs(dialect, database.url);
    let fanOuts = 0;
    try {
      for (let round = 0; round < rounds; round++) {
        const join = randomJoin(die, tables);
        const place = die.below(join.width);
        const counts = die.chance(0.15);
        const sql = FORMS[die.below(counts ? 2 : FORMS.length)](`r${place}.n`, `r${die.below(join.width)}.a`, join.sql);
        const summed = join.rows.map((row) => row[place]).filter((row) => row?.n != null);
        const read = counts ? join.rows.map((row) => row[0]).filter(Boolean) : summed;

        const [[total]] = await readRows(source, `select coalesce(sum(v), 0) from (${sql}) x`, LIMITS, 1);
        expect(Number(total), sql).toBe(summed.reduce((sum, { n }) => sum + n, 0));

        const originals = new Set(read).size;
        const verdict = verdictOf(
          await settle(source, sql, [counts ? measure("count") : measure("sum", { column: vendorName(dialect, "v") })]),
        );
        expect(verdict, sql).toBe(originals < read.length ? Number((read.length / originals).toFixed(2)) : "verified");
        if (verdict !== "verified") fanOuts++;
      }
    } finally {
      await source.close();
    }
    expect(fanOuts).toBeGreaterThan(rounds / 6);
    expect(fanOuts).toBeLessThan((rounds * 5) / 6);
  },
);

const total = (rows) => rows.reduce((sum, { n }) => sum + n, 0);
const groupsOf = (rows, keyOf) => [...new Set(rows.map(keyOf))].map((key) => rows.filter((row) => keyOf(row) === key));

/**
 * Statements that drop or look up some of a join's rows. Each is given the join's `rows` as `{ source, k, j, n }`, where
 * `source` is the row that `n` comes from, and says which of them its result adds up.
 */
const CHOOSERS = {
  having: ({ k, n, from, rows, bound }) => ({
    sql: `select sum(${n}) v ${from} group by ${k} having count(*) <= ${bound}`,
    read: groupsOf(rows, ({ k }) => k).flatMap((group) => (group.length <= bound ? group : [])),
  }),
  "a condition above two sums": ({ k, j, n, from, rows, bound }) => ({
    sql: `with x as (select ${k} k, ${j} j, sum(${n}) s ${from} group by ${k}, ${j}),
      y as (select k, sum(s) v from x where j is null or j <> 2 group by k) select v from y where v <= ${2 * bound}`,
    read: groupsOf(
      rows.filter(({ j }) => j !== 2),
      ({ k }) => k,
    ).flatMap((group) => (total(group) <= 2 * bound ? group : [])),
  }),
  "a correlated sum": ({ k, n, from, rows, outer }) => ({
    sql: `select (select sum(${n}) ${from} ${from.includes(" where ") ? "and" : "where"} ${k} = o.a) v from ${outer.name} o where o.b < 3`,
    read: outer.rows.flatMap(({ a, b }) => (a && b && b < 3 ? rows.filter(({ k }) => k === a) : [])),
  }),
  "a correlated sum over a range": ({ k, j, n, from, rows, outer }) => ({
    sql: `with x as (select ${k} k, ${j} j, ${n} n ${from})
      select (select sum(x.n) from x where x.k = o.a and x.j >= o.b) v from ${outer.name} o`,
    read: outer.rows.flatMap(({ a, b }) => (a && b ? rows.filter(({ k, j }) => k === a && j >= b) : [])),
  }),
};

test.each(DIALECT_NAMES)("%s: only the rows of a sum that reach the result count", async (dialect) => {
  const rounds = Number(process.env.RUNS ?? (dialect === "postgres" ? 120 : 16));
  const die = dice(20270103 + DIALECT_NAMES.indexOf(dialect));
  const tables = await createTables(die);
  const source = await openAs(dialect, database.url);
  const seen = new Set();
  try {
    for (let round = 0; round < rounds; round++) {
      const join = randomJoin(die, tables);
      const [n, k, j] = [0, 1, 2].map(() => die.below(join.width));
      const outer = die.below(TABLES);
      const { sql, read: reached } = Object.values(CHOOSERS)[round % Object.keys(CHOOSERS).length]({
        k: `r${k}.a`,
        j: `r${j}.b`,
        n: `r${n}.n`,
        from: join.sql,
        rows: join.rows.map((row) => ({
          source: row[n],
          k: row[k]?.a ?? null,
          j: row[j]?.b ?? null,
          n: row[n]?.n ?? null,
        })),
        bound: 1 + die.below(4),
        outer: { name: `t${outer}`, rows: tables[outer] },
      });
      const read = reached.filter(({ n }) => n !== null);
      const [[sum]] = await readRows(source, `select coalesce(sum(v), 0) from (${sql}) z`, LIMITS, 1);
      expect(Number(sum), sql).toBe(total(read));

      const originals = new Set(read.map(({ source }) => source)).size;
      const verdict = verdictOf(await settle(source, sql, [measure("sum", { column: vendorName(dialect, "v") })]));
      expect(verdict, sql).toBe(originals < read.length ? Number((read.length / originals).toFixed(2)) : "verified");
      seen.add(verdict === "verified");
    }
  } finally {
    await source.close();
  }
  expect(seen.size).toBe(2);
});

/** A statement that keeps some of the rows of `x`, and a test for the same ones. */
const KEEPERS = [
  (m) => [`select id, v from x except select id, v from x where id % 3 = ${m}`, ({ id }) => id % 3 !== m],
  (m) => [`select id, v from x intersect select id, v from x where id % 3 <> ${m}`, ({ id }) => id % 3 !== m],
  (m) => [`select distinct id, v from x order by id limit ${m + 2}`, ({ id }) => id <= m + 2],
  (m) => [
    `select id, v from x union select id, v from x where id < 0 order by id limit ${m + 2}`,
    ({ id }) => id <= m + 2,
  ],
];

test.each(["postgres", "snowflake", "redshift"])(
  "%s: so do only those that a set operation or a limit keeps",
  async (dialect) => {
    const die = dice(20270104 + dialect.length);
    const owners = Array.from({ length: 40 }, (_, round) =>
      Array.from({ length: 5 }, (_, at) => ({ round, id: at + 1, owner: 1 + die.below(6) })),
    ).flat();
    await database.sql.unsafe(`drop table if exists owners, parts; create table owners as select generate_series(1, 6) id, 5 n;
    create table parts (round int, id int, owner int); insert into parts values ${owners.map((row) => `(${Object.values(row)})`)}`);
    const source = await openAs(dialect, database.url);
    try {
      for (let round = 0; round < (dialect === "postgres" ? 40 : 12); round++) {
        const [rest, keeps] = KEEPERS[round % KEEPERS.length](die.below(3));
        const sql = `with x as (select p.id, o.n v from owners o join parts p on p.owner = o.id and p.round = ${round}) ${rest}`;
        const read = owners.filter((row) => row.round === round && keeps(row));
        const originals = new Set(read.map(({ owner }) => owner)).size;
        const verdict = verdictOf(await settle(source, sql, [measure("sum", { column: vendorName(dialect, "v") })]));
        expect(verdict, sql).toBe(originals < read.length ? Number((read.length / originals).toFixed(2)) : "verified");
      }
    } finally {
      await source.close();
    }
  },
);
